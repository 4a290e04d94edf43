#include "core/host/host.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/history/narration.h"
#include "core/journal/image.h"
#include "core/journal/recorder.h"

namespace berth {

using events::Change;
using events::Detail;

namespace {

// For a call after which no decisions are taken.
void RecordAlone(journal::Recorder* journal, const journal::Call& call) {
  if (journal == nullptr) return;
  journal->Begin(call);
  journal->End({});
}

}  // namespace

void Host::Flush(Hosted& hosted, Nanos now) {
  Decisions decisions = hosted.partition.TakeDecisions();
  if (journal_ != nullptr) journal_->End(decisions);
  Narrate(hosted.partition.state(), decisions);
  if (recording_) history_->Submit(now, hosted.name, std::move(decisions.events));
  if (hosted.peer != nullptr) hosted.peer->Send(std::move(decisions));
}

void Host::Synchronize(Hosted& hosted, Nanos now) {
  const State& state = hosted.partition.state();
  const std::string problem = hosted.sources.Problem();
  if (state.config == hosted.sources.PartitionPart() && state.config_problem == problem) return;
  Note(hosted, Change::kSet, Detail::kConfiguration, problem.empty() ? "applied" : "none is valid: " + problem, now);
  if (journal_ != nullptr) {
    journal_->Begin({hosted.name, now, journal::Configured{hosted.sources.PartitionPart(), problem}});
  }
  hosted.partition.Configure(hosted.sources.PartitionPart(), problem, now);
  Flush(hosted, now);
}

void Host::ConfigureHistory() {
  if (history_ == nullptr) return;
  TextMap chosen;
  for (const auto& [name, hosted] : partitions_) {
    const TextMap& settings = hosted.sources.settings();
    const bool has_any =
        std::ranges::any_of(settings, [](const auto& each) { return each.first.starts_with("event."); });
    if (has_any && (chosen.empty() || name == "default")) chosen = settings;
  }
  std::vector<std::string> told_elsewhere;
  const events::Settings settings = events::ReadSettings(chosen, told_elsewhere);
  history_->Configure(settings);
  recording_ = settings.enabled;
  for (auto& [name, hosted] : partitions_) hosted.partition.SetRecording(recording_);
}

void Host::Note(const Hosted& hosted, Change change, Detail detail, absl::string_view message, Nanos now) {
  if (!recording_) return;
  events::Batch batch;
  batch.Add({events::Type::kPartition, change, detail}, {.message = message});
  history_->Submit(now, hosted.name, std::move(batch));
}

Host::Hosted* Host::FindOrAdd(const std::string& name, Nanos now) {
  if (const auto found = partitions_.find(name); found != partitions_.end()) return &found->second;
  if (partitions_.size() >= kMaxPartitions) return nullptr;
  Hosted& hosted =
      partitions_.emplace(name, Hosted{Partition(options_), ConfigSources(name), nullptr, now, name}).first->second;
  hosted.partition.SetRecording(recording_);
  RecordAlone(journal_, {name, now, journal::Created{options_}});
  Note(hosted, Change::kAdd, Detail::kNone, "", now);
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
  RecordAlone(journal_, {name, now, journal::Opened{session}});
  if (hosted->partition.in_snapshot()) {
    Note(*hosted, Change::kAdd, Detail::kShim, absl::StrCat("epoch ", session.epoch), now);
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
  RecordAlone(journal_, {name, now_, journal::Closed{}});
  if (const uint64_t epoch = found->second.partition.session().epoch; epoch != 0) {
    Note(found->second, Change::kRemove, Detail::kShim, absl::StrCat("epoch ", epoch), now_);
  }
}

ConfigurationResult Host::Configure(const std::string& name, ShimConfiguration offered, Nanos now) {
  Hosted& hosted = partitions_.at(name);
  ConfigurationResult result = hosted.sources.Offer(std::move(offered));
  events::ReadSettings(hosted.sources.settings(), result.warnings);
  ConfigureHistory();
  if (!result.error.empty()) Note(hosted, Change::kNone, Detail::kConfiguration, "refused: " + result.error, now);
  Synchronize(hosted, now);
  return result;
}

void Host::Apply(const std::string& name, Batch batch, Nanos now) {
  now_ = now;
  Hosted& hosted = partitions_.at(name);
  if (batch.snapshot_complete && hosted.partition.in_snapshot()) {
    hosted.sources.EndSnapshot();
    ConfigureHistory();
    Note(hosted, Change::kSet, Detail::kShim, "snapshot complete", now);
    Synchronize(hosted, now);
  }
  journal::Call call{name, now, journal::Applied{std::move(batch)}};
  if (journal_ != nullptr) journal_->Begin(call);
  hosted.partition.Apply(std::move(std::get<journal::Applied>(call.input).batch), now);
  Flush(hosted, now);
}

// A search cannot be saved. So a segment waits for a time without one, and restarts those that take too long.
void Host::BeginSegmentIfDue(Nanos now) {
  const uint64_t due = journal_ == nullptr ? 0 : journal_->SegmentsDue();
  const auto searches = [](const auto& each) { return journal::IsSearching(each.second.partition); };
  if (due == 0 || (due == 1 && std::ranges::any_of(partitions_, searches))) return;
  journal::Recorder::Partitions copies;
  for (auto& [name, hosted] : partitions_) {
    hosted.partition.RestartSearches();
    copies.emplace(name, hosted.partition);
  }
  journal_->BeginSegment(std::move(copies), now);
}

Nanos Host::Work(Nanos now) {
  now_ = now;
  BeginSegmentIfDue(now);
  Nanos next = kNever;
  for (auto& [name, hosted] : partitions_) {
    if (hosted.peer != nullptr && !hosted.peer->CanSend()) continue;
    if (hosted.partition.HasWork(now)) {
      if (journal_ != nullptr) journal_->Begin({name, now, journal::Worked{}});
      hosted.partition.Work(now);
      Flush(hosted, now);
    }
    if (hosted.peer != nullptr) next = std::min(next, hosted.peer->OnTurn(now));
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
