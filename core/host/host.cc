#include "core/host/host.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace berth {
namespace {

void Flush(Host::Hosted& hosted) {
  Decisions decisions = hosted.partition.TakeDecisions();
  if (hosted.peer != nullptr) hosted.peer->Send(std::move(decisions));
}

// Makes the partition run what its sources say.
void Synchronize(Host::Hosted& hosted, Nanos now) {
  const State& state = hosted.partition.state();
  if (state.config == hosted.sources.PartitionPart() && state.config_problem == hosted.sources.Problem()) return;
  hosted.partition.Configure(hosted.sources.PartitionPart(), hosted.sources.Problem(), now);
  Flush(hosted);
}

}  // namespace

Host::Hosted* Host::FindOrAdd(const std::string& name, Nanos now) {
  if (const auto found = partitions_.find(name); found != partitions_.end()) return &found->second;
  if (partitions_.size() >= kMaxPartitions) return nullptr;
  Hosted& hosted =
      partitions_.emplace(name, Hosted{Partition(options_), ConfigSources(name), nullptr, now}).first->second;
  hosted.sources.SetFile(file_);
  Synchronize(hosted, now);
  return &hosted;
}

void Host::SetConfigFile(const std::shared_ptr<const Config>& file, Nanos now) {
  file_ = file;
  for (const PartitionConfig& part : file->partitions) FindOrAdd(part.name, now);
  for (auto& [name, hosted] : partitions_) {
    hosted.sources.SetFile(file);
    Synchronize(hosted, now);
  }
}

absl::Status Host::Attach(const std::string& name, const Session& session, Peer& peer, Nanos now) {
  Hosted* hosted = FindOrAdd(name, now);
  if (hosted == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("partition ", name, ": the core already has ", kMaxPartitions, " partitions"));
  }
  if (const absl::Status opened = hosted->partition.Open(session); !opened.ok()) {
    return {opened.code(), absl::StrCat("partition ", name, ": ", opened.message())};
  }
  if (hosted->partition.in_snapshot()) {
    hosted->sources.BeginSnapshot();
  } else {
    hosted->sources.SkipSnapshot();
  }
  if (Peer* replaced = std::exchange(hosted->peer, &peer); replaced != nullptr && replaced != &peer) {
    replaced->OnReplaced(
        absl::AbortedError(absl::StrCat("partition ", name, ": a stream with epoch ", session.epoch, " took over")));
  }
  return absl::OkStatus();
}

void Host::Detach(const std::string& name, const Peer& peer) {
  const auto found = partitions_.find(name);
  if (found == partitions_.end() || found->second.peer != &peer) return;
  found->second.peer = nullptr;
  found->second.partition.Close();
}

ConfigurationResult Host::Configure(const std::string& name, ShimConfiguration offered, Nanos now) {
  Hosted& hosted = partitions_.at(name);
  ConfigurationResult result = hosted.sources.Offer(std::move(offered));
  Synchronize(hosted, now);
  return result;
}

void Host::Apply(const std::string& name, Batch batch, Nanos now) {
  now_ = now;
  Hosted& hosted = partitions_.at(name);
  if (batch.snapshot_complete && hosted.partition.in_snapshot()) {
    hosted.sources.EndSnapshot();
    Synchronize(hosted, now);
  }
  hosted.partition.Apply(std::move(batch), now);
  Flush(hosted);
}

Nanos Host::Work(Nanos now) {
  now_ = now;
  Nanos next = kNever;
  for (auto& [name, hosted] : partitions_) {
    if (hosted.peer != nullptr && !hosted.peer->CanSend()) continue;
    if (hosted.partition.HasWork(now)) {
      hosted.partition.Work(now);
      Flush(hosted);
    }
    if (hosted.peer != nullptr && !hosted.partition.HasWork(now)) hosted.peer->OnIdle();
    next = std::min(next, hosted.partition.HasWork(now) ? now : hosted.partition.NextDeadline());
  }
  return next;
}

const Partition* Host::Find(const std::string& name) const {
  const auto found = partitions_.find(name);
  return found == partitions_.end() ? nullptr : &found->second.partition;
}

}  // namespace berth
