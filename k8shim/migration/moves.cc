#include "k8shim/migration/moves.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "k8shim/migration/names.h"
#include "k8shim/migration/requests.h"
#include "k8shim/migration/steps.h"
#include "k8shim/migration/stop_steps.h"

namespace berth::k8shim::migration {
namespace {

constexpr size_t kNameSuffixLength = 8;
constexpr absl::Duration kLongestHold = absl::Seconds(1);

bool Concerns(const Move& move, const Pod& pod) {
  const Status& status = move.outlook();
  if (pod.space != move.record().space) return false;
  if (pod.name == move.record().pod || pod.name == status.target.name) return true;
  return status.method == Method::kEviction && pod.node == status.to && pod.mobility != nullptr &&
         pod.mobility->owner == status.mobility.owner;
}

bool IsBadNews(Phase phase) {
  return phase == Phase::kFencing || phase == Phase::kUndoing || phase > Phase::kSucceeded;
}

}  // namespace

Subscription Moves::Subscribe(std::function<void()> on_available) {
  return {.path = MigrationsPath(),
          .set = std::bind_front(&Moves::Set, this),
          .remove = std::bind_front(&Moves::Remove, this),
          .listed = [this, on_available = std::move(on_available)](int code, const std::string& problem) {
            if (problem.empty()) {
              unavailable_because_.clear();
              on_available();
            } else if (code == http::kNotFound) {
              // A move's first write tells whether the CRD has been installed since.
              unavailable_because_.clear();
            } else if (!unavailable_because_.empty()) {
              unavailable_because_ = problem;
            }
          }};
}

bool Moves::IsMoving(const std::string& ensemble, const std::string& workload) const {
  return std::ranges::any_of(unfinished_, [&](const MovePtr& move) {
    const Status& status = move->outlook();
    return status.under_way() && status.mobility.ensemble == ensemble && status.mobility.workload == workload;
  });
}

void Moves::OnStreamOpened(UpdateWriter& writer) {
  writer_ = &writer;
  for (const MovePtr& move : unfinished_) {
    if (!move->outlook().finished()) Tell(*move);
  }
}

void Moves::OnDecisions(const v1::Decisions& decisions) {
  for (const CoreWord& word : ReadWords(decisions)) {
    const auto found =
        std::ranges::find_if(unfinished_, [&](const MovePtr& it) { return it->outlook().id == word.decision.id; });
    const MovePtr move = found == unfinished_.end() ? nullptr : *found;
    if (word.kind == CoreWord::Kind::kGo) {
      // The withdrawal of a request may cross the answer to it.
      if (move == nullptr ? word.decision.reason != kRequested : move->outlook().phase == Phase::kPending)
        Begin(word, move);
    } else if (move != nullptr) {
      Move::Memory& memory = move->memory();
      (word.kind == CoreWord::Kind::kWaiting ? memory.waits_because : memory.cancelled_because) =
          word.decision.explanation;
      move->Wake();
    }
  }
}

void Moves::OnMobilePodChanged(const PodPtr& before, const PodPtr& after) {
  const Pod& pod = *(after != nullptr ? after : before);
  for (const MovePtr& move : unfinished_) {
    if (Concerns(*move, pod)) move->Wake();
  }
  if (before != nullptr || pod.copy == nullptr) return;
  secrets_.OnPodChanged(pod);
  if (pod.copy->made_by.empty()) return;
  for (const auto& [key, move] : stored_) {
    if (move->record().uid == pod.copy->made_by) move->Wake();
  }
}

void Moves::OnNodeChanged(const std::string& name) {
  for (const MovePtr& move : unfinished_) {
    if (move->status().from == name || move->status().to == name) move->Wake();
  }
}

void Moves::Step(Move& move) {
  if (!move.detached() || !move.status().finished()) {
    TakeStep(move);
  } else if (IsStored(move) && (move.record().uid.empty() || move.memory().expired)) {
    // Any other is kept until the watch has caught up, or an old version of it would begin the move again.
    Remove(move.record().key());
  }
}

bool Moves::IsStored(const Move& move) const {
  const auto stored = stored_.find(move.record().key());
  return stored != stored_.end() && stored->second.get() == &move;
}

void Moves::OnStatusChanged(Move& move, const Status& before) {
  const Status& status = move.status();
  // The core knows why a request waits.
  if (status.phase != Phase::kPending || before.phase != Phase::kPending) Tell(move);
  Announce(move.record().space, status);
  if (status.finished() && !before.finished()) {
    ++counts_.finished[{status.method, status.phase}];
    if (status.method == Method::kLive && status.pause)
      counts_.live_pauses.Observe(absl::ToDoubleSeconds(*status.pause));
    NoteFinished(move);
  }
  if (status.under_way() != before.under_way() || status.finished()) NoteMoving(status);
}

bool Moves::IsTarget(const std::string& uid) const {
  const auto has_it = [&](const MovePtr& move) {
    return move->status().target.uid == uid || move->memory().replacement_uid == uid;
  };
  return std::ranges::any_of(unfinished_, has_it) ||
         std::ranges::any_of(stored_, [&](const auto& it) { return has_it(it.second); });
}

bool Moves::Set(Json object) {
  std::optional<Record> record = ReadRecord(object);
  if (!record) return false;
  if (const auto known = stored_.find(record->key()); known != stored_.end()) {
    const MovePtr move = known->second;
    if (move->record().uid.empty() ? !move->detached() : move->record().uid == record->uid) {
      move->OnStored(*std::move(record));
      return true;
    }
    Remove(record->key());
  }
  // The objects seem to be gone while an API server that has just started does not serve them.
  const auto returned =
      std::ranges::find_if(unfinished_, [&](const MovePtr& it) { return it->record().uid == record->uid; });
  if (returned != unfinished_.end()) {
    const MovePtr move = stored_[record->key()] = *returned;
    move->OnStored(*std::move(record));
    return true;
  }
  const MovePtr move = Add(*std::move(record));
  if (move->status().finished()) {
    NoteFinished(*move);
  } else if (move->status().phase == Phase::kNew && unfinished_.size() > kMaxUnfinished) {
    move->memory().cancelled_because = absl::StrCat("There are ", kMaxUnfinished, " unfinished Migrations already.");
  } else {
    Tell(*move);
    NoteMoving(move->status());
  }
  return true;
}

void Moves::Remove(const std::string& key) {
  const auto entry = stored_.extract(key);
  if (!entry) return;
  finished_.erase({entry.mapped()->status().phase_time, key});
  entry.mapped()->OnRemoved();
}

Moves::MovePtr Moves::Add(Record record) {
  Move::Owner& owner = *this;
  MovePtr move = std::make_shared<Move>(context_, owner, std::move(record));
  stored_[move->record().key()] = move;
  unfinished_.push_back(move);
  move->Wake();
  return move;
}

void Moves::NoteFinished(Move& move) {
  if (IsStored(move)) finished_.emplace(move.status().phase_time, move.record().key());
  // Its caller holds it.
  std::erase_if(unfinished_, [&](const MovePtr& it) { return &*it == &move; });
  if (finished_.size() <= kMaxFinished) return;
  if (const auto oldest = stored_.find(finished_.extract(finished_.begin()).value().second); oldest != stored_.end()) {
    oldest->second->memory().expired = true;
    oldest->second->Wake();
  }
}

void Moves::Begin(const CoreWord& word, MovePtr move) {
  const PodPtr source = context_.cache.FindPod(word.source_uid);
  if (source == nullptr || !source->bound() || !context_.cache.IsMobile(*source) ||
      (move != nullptr && move->record().space != source->space)) {
    const std::string why = "The pod is not running, or may no longer be moved.";
    if (move == nullptr) {
      Decline({}, {.id = word.decision.id, .source = {.uid = word.source_uid}}, why);
    } else {
      move->memory().cancelled_because = why;
      move->Wake();
    }
    return;
  }
  Status plan = PlanMove(context_, word.decision, *source);
  if (move == nullptr) {
    const std::string seed = absl::StrCat(word.decision.id, absl::ToUnixNanos(context_.timers.WallTime()));
    Record record{.space = source->space,
                  .name = WithSuffix(source->name, seed, kNameSuffixLength),
                  .automatic = true,
                  .pod = source->name};
    if (!unavailable_because_.empty()) {
      Decline(record, std::move(plan),
              absl::StrCat("Berth would move this pod to node ", word.decision.to,
                           ", but cannot watch Migrations: ", unavailable_because_, "."));
      return;
    }
    move = Add(std::move(record));
  }
  move->memory().decision = std::move(plan);
  move->Wake();
  NoteMoving(move->outlook());
}

void Moves::Decline(const Record& record, Status status, const std::string& why) {
  status.phase = Phase::kRefused;
  status.message = why;
  status.target = {};
  ++counts_.finished[{status.method, status.phase}];
  if (writer_ != nullptr) Report(*writer_, record, status, false);
  Announce(record.space, status);
}

void Moves::Tell(Move& move) {
  const Status& status = move.outlook();
  if (writer_ == nullptr || status.id.empty()) return;
  const bool evicted = status.method == Method::kEviction && status.under_way() && !move.memory().decision;
  const PodPtr source = move.FindSource();
  const PodPtr target =
      evicted && (source == nullptr || source->end_time != 0) ? FindReplacement(move) : move.FindTarget();
  Report(*writer_, move.record(), status, target != nullptr && target->bound());
}

void Moves::Announce(const std::string& space, const Status& status) {
  if (status.source.name.empty()) return;
  Log(IsBadNews(status.phase) ? LogLevel::kWarning : LogLevel::kInfo, "migration of pod %s/%s: %s: %s", space,
      status.source.name, NameOf(status.phase), status.message);
  for (const PodName* pod : {&status.source, &status.target}) {
    if (pod->uid.empty()) continue;
    held_events_.push_back({.kind = "Pod",
                            .space = space,
                            .name = pod->name,
                            .uid = pod->uid,
                            .warning = IsBadNews(status.phase),
                            .action = "Migrating",
                            .reason = absl::StrCat("Migration", NameOf(status.phase)),
                            .note = status.message});
  }
  // They would compete for the API server with the writes that end the pause.
  if (status.phase == Phase::kPausing || status.phase == Phase::kSwitching) {
    context_.timers.After(kLongestHold, [this] { PostHeldEvents(); });
  } else {
    PostHeldEvents();
  }
}

void Moves::PostHeldEvents() {
  for (Event& event : std::exchange(held_events_, {})) events_.Post(std::move(event));
}

void Moves::NoteMoving(const Status& status) {
  if (context_.workloads != nullptr && !status.mobility.ensemble.empty()) {
    context_.workloads->OnMovingChanged(status.mobility.ensemble, status.mobility.workload);
  }
}

}  // namespace berth::k8shim::migration
