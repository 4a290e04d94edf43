#include "core/whatif/future.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/moves/move_state.h"
#include "core/text/refusal_text.h"

namespace berth::whatif {
namespace {

// The engine gathers changes for up to this long before it acts on them, which to people is still "now".
constexpr Nanos kMoment = kSecond;

}  // namespace

Future::Future(Partition& copy, Nanos now, int& slices_left)
    : copy_(copy), start_(now), now_(now), slices_left_(slices_left) {
  copy_.SetRecording(false);
  for (const TaskId id : state().tasks) {
    const Task& task = state().tasks[id];
    if (IsProxy(task.role)) continue;
    if (task.phase == Phase::kPlaced) unconfirmed_.push_back({task.name, task.attempt});
    if (task.leaving) leaving_.push_back(task.name);
  }
}

void Future::Configure(std::shared_ptr<const PartitionConfig> config) {
  copy_.Configure(std::move(config), "", now_);
  Listen();
}

void Future::Apply(Batch batch) {
  copy_.Apply(std::move(batch), now_);
  Listen();
}

TaskSpec Future::ReplacementFor(TaskId allocation) {
  const Task& task = state().tasks[allocation];
  const Identity& identity = state().identities[task.identity];
  TaskSpec ask{.id = task.name,
               .shape = state().shapes[task.shape].spec,
               .priority = task.priority,
               .name = task.display_name,
               .scope = identity.scope,
               .labels = identity.labels,
               .preemption = task.preemption,
               .placeholder = task.placeholder,
               .mobility = task.mobility};
  if (task.application) ask.application = state().applications[task.application].name;
  if (task.group) {
    ask.gang = state().gangs[GangOf(state(), allocation)].name;
    ask.group = state().groups[task.group].spec.name;
  }
  while (state().tasks.Find(ask.id) || first_ids_.contains(ask.id)) ask.id += '\'';
  const std::string first_id = FirstId(task.name);
  first_ids_[ask.id] = first_id;
  latest_ids_[first_id] = ask.id;
  return ask;
}

absl::Status Future::Play(Nanos span) {
  const Nanos end = Clamp(Sum{start_} + span);
  do {
    if (absl::Status settled = Settle(); !settled.ok()) return settled;
  } while (AdvanceClock(start_ + kMoment) || CarryOutMoves() || EndWhatIsLeaving() || AdvanceClock(end));
  return absl::OkStatus();
}

absl::Status Future::Settle() {
  while (!unconfirmed_.empty() || copy_.HasWork(now_)) {
    if (--slices_left_ < 0) {
      return absl::OutOfRangeError(absl::StrCat("the answer would take more than ", kMaxSlices,
                                                " slices of work; ask about less, or when fewer asks wait"));
    }
    if (!unconfirmed_.empty()) Apply({.confirmations = std::exchange(unconfirmed_, {})});
    copy_.Work(now_);
    Listen();
  }
  return absl::OkStatus();
}

void Future::Listen() {
  Decisions said = copy_.TakeDecisions();
  for (const Disruption& disruption : said.disruptions) NoteDisruption(disruption);
  for (Waiting& waiting : said.waiting) {
    const auto refusals = std::make_shared<const Refusals>(std::move(waiting.refusals));
    for (std::string& ask : waiting.asks) told_[std::move(ask)] = refusals;
  }
  for (const Placement& placement : said.placements) NotePlacement(placement);
}

void Future::NotePlacement(const Placement& placement) {
  unconfirmed_.push_back({placement.ask, placement.attempt});
  const TaskId id = state().tasks.Find(placement.ask);
  const GangId gang = GangOf(state(), id);
  Outcome outcome = now_ - start_ <= kMoment ? Outcome::kStartsNow : Outcome::kStartsLater;
  if (room_was_freed_) {
    const bool preempted =
        preempting_asks_.contains(placement.ask) || (gang && preempting_gangs_.contains(state().gangs[gang].name));
    outcome = preempted ? Outcome::kStartsAfterEvictions : Outcome::kStartsAfterOthersEnd;
  }
  const auto known = changed_.find(FirstId(placement.ask));
  (known == changed_.end() ? Change(id, outcome) : known->second).node = placement.node;
}

void Future::NoteDisruption(const Disruption& disruption) {
  preempting_asks_.insert(disruption.ask);
  preempting_gangs_.insert(disruption.gang);
  for (const std::string& victim : disruption.victims) {
    leaving_.push_back(victim);
    Fate& fate = Change(state().tasks.Find(victim), Outcome::kEvicted);
    fate.node.clear();
    fate.message = DescribeDisruption(disruption);
    fate.evicted_for_ask = FirstId(disruption.ask);
    fate.evicted_for_gang = disruption.gang;
  }
}

bool Future::EndWhatIsLeaving() {
  if (leaving_.empty()) return false;
  room_was_freed_ = true;
  Apply({.releases = std::exchange(leaving_, {})});
  return true;
}

bool Future::CarryOutMoves() {
  Batch batch;
  for (std::string& id : std::exchange(finished_moves_, {}))
    batch.moves.reports.push_back({.id = std::move(id), .step = MigrationReport::Step::kDone});
  for (const auto& [id, move] : copy_.moves().moves) {
    const TaskId source = state().tasks.Find(move.about.allocation);
    // Once its source is ending, the room that a move has reserved stands for the copy.
    if (!move.sent || move.cancelled() || !source || state().tasks[source].end_time != 0) continue;
    const auto known = changed_.find(FirstId(move.about.allocation));
    if (known == changed_.end()) Change(source, Outcome::kMoved).message = move.about.message;
    changed_[FirstId(move.about.allocation)].node = move.about.to;
    batch.tasks.push_back(ReplacementFor(source));
    batch.releases.push_back(move.about.allocation);
    finished_moves_.push_back(id);
  }
  if (batch.releases.empty() && batch.moves.reports.empty()) return false;
  room_was_freed_ = true;
  Apply(std::move(batch));
  return true;
}

bool Future::AdvanceClock(Nanos until) {
  const Nanos next = copy_.NextDeadline();
  if (next > until || now_ >= until) return false;
  // Deadlines that lie close together are taken in one step, so that the steps are few however many there are.
  const Nanos least_step = std::max(kSecond / 10, (now_ - start_) / 50);
  now_ = std::max(next, now_ + std::min(least_step, until - now_));
  return true;
}

const std::string& Future::FirstId(const std::string& id) const {
  const auto found = first_ids_.find(id);
  return found == first_ids_.end() ? id : found->second;
}

TaskId Future::Find(const std::string& first_id) const {
  const auto found = latest_ids_.find(first_id);
  return state().tasks.Find(found == latest_ids_.end() ? first_id : found->second);
}

Fate Future::Describe(TaskId id) const {
  const Task& task = state().tasks[id];
  Fate fate{.id = FirstId(task.name), .outcome = task.node ? Outcome::kStays : Outcome::kWaits};
  fate.name = task.display_name.empty() ? fate.id : DisplayName(state(), id);
  if (task.application) fate.application = state().applications[task.application].name;
  if (const QueueId queue = QueueOf(state(), id)) fate.queue = state().queues[queue].name;
  if (task.node) fate.from_node = state().nodes[task.node].name;
  return fate;
}

Fate& Future::Change(TaskId id, Outcome outcome) {
  Fate described = Describe(id);
  if (Starts(outcome)) described.from_node.clear();
  Fate& fate = changed_.try_emplace(described.id, described).first->second;
  fate.outcome = outcome;
  fate.delay = now_ - start_ <= kMoment ? 0 : now_ - start_;
  return fate;
}

Fate Future::FateOf(const std::string& id) const {
  if (const auto found = changed_.find(id); found != changed_.end()) return found->second;
  const TaskId task = Find(id);
  return task ? Describe(task) : Fate{.id = id};
}

const Refusals& Future::CauseFor(const std::string& id) {
  const TaskId ask = Find(id);
  const Task& task = state().tasks[ask];
  const AccountId account = state().applications[task.application].account;
  const bool is_special = task.reserved_on || task.failures > 0 || (task.mobility && !task.mobility->ensemble.empty());
  const bool by_application = !account || state().applications[task.application].refusal != nullptr ||
                              !state().applications[task.application].started;
  const auto [cause, added] =
      causes_.try_emplace({task.variant, account, by_application ? task.application : ApplicationId{}, task.group,
                           task.role, task.priority, is_special ? ask : TaskId{}});
  if (added) cause->second = copy_.Explain(ask);
  // An ask that lacks a node is told of a quota instead, if the asks ahead of it will use that up.
  const auto told = told_.find(task.name);
  const bool told_of_quota =
      told != told_.end() && !told->second->empty() && told->second->front().rule == Rule::kResourceLimit;
  return told_of_quota && NeedsNode(cause->second) ? *told->second : cause->second;
}

}  // namespace berth::whatif
