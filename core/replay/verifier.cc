#include "core/replay/verifier.h"

#include "core/journal/image.h"

namespace berth::replay {

void Verifier::OnSegment(const journal::SegmentHeader& header, std::vector<journal::SavedPartition> partitions) {
  if (verdict_.difference) return;
  const bool is_ours = header.engine == journal::EngineName();
  verdict_.other_engine = is_ours ? "" : header.engine;
  if (!is_ours && header.continues) {
    // Engines that have agreed so far are nearer to the recorded ones than any that are made from facts.
    for (auto& [name, partition] : partitions_) partition.RestartSearches();
    return;
  }
  partitions_.clear();
  for (journal::SavedPartition& saved : partitions) {
    Partition& partition = partitions_[saved.name];
    if (std::optional<Partition> loaded = is_ours ? journal::LoadImage(saved.image) : std::nullopt) {
      partition = *std::move(loaded);
      partition.SetRecording(false);
    } else {
      for (journal::Input& fact : saved.facts) journal::Perform(std::move(fact), header.time, partition);
    }
  }
}

void Verifier::OnEntry(journal::Entry entry) {
  if (verdict_.difference) return;
  Partition& partition = partitions_[entry.call.partition];
  const Decisions replayed = journal::Perform(std::move(entry.call.input), entry.call.time, partition);
  ++verdict_.entry;
  verdict_.difference = FindDifference(partition.state(), entry.decisions, replayed);
  if (verdict_.difference) {
    verdict_.partition = entry.call.partition;
    verdict_.time = entry.call.time;
    return;
  }
  verdict_.decisions += CountOf(replayed);
  verdict_.placements += replayed.placements.size();
  for (const Disruption& disruption : replayed.disruptions) verdict_.victims += disruption.victims.size();
}

}  // namespace berth::replay
