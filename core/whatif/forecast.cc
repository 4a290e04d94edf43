#include "core/whatif/forecast.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "core/gang/status.h"
#include "core/moves/move_state.h"
#include "core/queues/placement_rules.h"
#include "core/whatif/drain.h"
#include "core/whatif/future.h"

namespace berth::whatif {
namespace {

using Names = absl::flat_hash_set<std::string>;

bool IsAtRest(const Partition& partition, Nanos now) {
  const State& state = partition.state();
  if (partition.HasWork(now + kSecond) || !partition.moves().moves.empty()) return false;
  if (state.config && state.config->quota_preemption_enabled) return false;
  for (const TaskId id : state.tasks) {
    if (!state.tasks[id].node) return false;
  }
  return true;
}

// Long enough for every queue's delays to pass, and for the engine's next round after that.
Nanos SpanOf(const State& state) {
  Nanos longest = 0;
  for (const QueueId id : state.queues) {
    const QueuePolicy& policy = state.queues[id].policy;
    longest = std::max({longest, policy.preemption_delay, policy.quota_preemption_delay});
  }
  return Clamp(Sum{longest} + (longest / 10) + (10 * kSecond));
}

// As if it were submitted anew.
std::optional<Refusal> RefusalOf(const State& state, ApplicationSpec spec) {
  spec.recorded_queue.clear();
  std::variant<std::string, Refusal> choice = ChooseQueue(state, spec);
  Refusal* refusal = std::get_if<Refusal>(&choice);
  return refusal == nullptr ? std::nullopt : std::optional(std::move(*refusal));
}

void Reconfigure(const Question& question, Future& future, Answer& answer) {
  const State& state = future.state();
  std::vector<ApplicationId> admitted;
  for (const ApplicationId id : state.applications) {
    const Application& application = state.applications[id];
    if (application.queue && !state.application_tasks.Of(id).empty() && !RefusalOf(state, application.spec))
      admitted.push_back(id);
  }
  future.Configure(question.config);
  for (const ApplicationId id : admitted) {
    const Application& application = state.applications[id];
    if (std::optional<Refusal> refusal = RefusalOf(state, application.spec)) {
      answer.refused_applications.push_back(
          {application.name, application.queue ? state.queues[application.queue].name : "", *std::move(refusal)});
    }
  }
  std::ranges::sort(answer.refused_applications, {}, &RefusedApplication::id);
}

// What is in use goes by its older members, so it is not declared again.
Batch NewPartOf(Batch work, const State& state, std::vector<std::string>& notes) {
  std::erase_if(work.applications, [&](const ApplicationSpec& spec) {
    const ApplicationId id = state.applications.Find(spec.id);
    if (!id || !state.applications[id].declared || state.application_tasks.Of(id).empty()) return false;
    notes.push_back(absl::StrCat("The application ", spec.id, " exists, so the new work is added to it."));
    return true;
  });
  std::erase_if(work.gangs, [&](const GangSpec& spec) {
    const GangId id = state.gangs.Find(spec.id);
    if (!id || !state.gangs[id].declared()) return false;
    notes.push_back(absl::StrCat("The gang ", spec.id, " exists, so the new work joins it."));
    return true;
  });
  return work;
}

absl::Status Pose(const Question& question, Future& future, Answer& answer) {
  for (const TaskSpec& ask : question.work.tasks) {
    if (future.state().tasks.Find(ask.id))
      return absl::InvalidArgumentError(absl::StrCat("ask \"", ask.id, "\": the partition has work with this id"));
  }
  if (question.config) Reconfigure(question, future, answer);
  // First, so that no replacement is given the id of one of them.
  future.Apply(NewPartOf(question.work, future.state(), answer.notes));
  if (question.drained_nodes.empty()) return absl::OkStatus();
  absl::StatusOr<std::vector<Fate>> drained = Drain(question, future, answer.notes);
  if (!drained.ok()) return drained.status();
  answer.drained = *std::move(drained);
  return absl::OkStatus();
}

void ReadSubjects(const Question& question, const Future& future, Answer& answer) {
  for (const TaskSpec& ask : question.work.tasks) answer.asks.push_back(future.FateOf(ask.id));
  for (Fate& fate : answer.drained) {
    const Fate end = future.FateOf(fate.id);
    std::tie(fate.outcome, fate.node, fate.delay, fate.message) =
        std::tie(end.outcome, end.node, end.delay, end.message);
  }
  for (const GangSpec& gang : question.work.gangs)
    answer.gangs.push_back(StatusOf(future.state(), future.state().gangs.Find(gang.id)));
}

// The tasks whose outcome may differ between the two.
Names Candidates(const Question& question, const Future& with, const Future* without) {
  Names ids;
  for (const auto& [id, fate] : with.changed()) ids.insert(id);
  if (without == nullptr) return ids;
  for (const auto& [id, fate] : without->changed()) ids.insert(id);
  if (!question.config) return ids;
  const State& state = without->state();
  for (const TaskId id : state.tasks) {
    if (!state.tasks[id].node && !IsProxy(state.tasks[id].role)) ids.insert(state.tasks[id].name);
  }
  return ids;
}

// `without` is null if nothing would happen without the question.
void ReadOthers(const Question& question, Future& with, Future* without, Answer& answer) {
  Names subjects;
  for (const Fate& fate : answer.asks) subjects.insert(fate.id);
  for (const Fate& fate : answer.drained) subjects.insert(fate.id);
  for (const std::string& id : Candidates(question, with, without)) {
    if (subjects.contains(id)) continue;
    Fate fate = with.FateOf(id);
    fate.otherwise = without == nullptr ? Outcome::kStays : without->FateOf(id).outcome;
    if (fate.outcome == Outcome::kNone || (Starts(fate.outcome) && Starts(fate.otherwise))) continue;
    // A victim of the new work is named even if it would have been another's.
    const bool is_ours = subjects.contains(fate.evicted_for_ask) ||
                         std::ranges::count(question.work.gangs, fate.evicted_for_gang, &GangSpec::id) > 0;
    const bool differs =
        fate.outcome != fate.otherwise ||
        (fate.outcome == Outcome::kWaits && CauseOf(with.CauseFor(id)) != CauseOf(without->CauseFor(id)));
    if (differs || is_ours) answer.others.push_back(std::move(fate));
  }
  std::ranges::sort(answer.others, {}, [](const Fate& fate) {
    return std::tuple<bool, bool, Outcome, const std::string&, const std::string&>(
        fate.outcome != Outcome::kEvicted, fate.outcome == fate.otherwise, fate.outcome, fate.name, fate.id);
  });
}

void ReadCauses(Future& future, Answer& answer) {
  std::map<std::string, std::vector<size_t>> positions;  // By cause, whose numbers may differ.
  const auto add = [&](absl::Span<const Fate> fates) {
    for (const Fate& fate : fates) {
      if (fate.outcome != Outcome::kWaits) continue;
      const Refusals& refusals = future.CauseFor(fate.id);
      std::vector<size_t>& alike = positions[CauseOf(refusals)];
      auto same = std::ranges::find_if(alike, [&](size_t i) { return answer.waiting[i].refusals == refusals; });
      if (same == alike.end()) {
        same = alike.insert(same, answer.waiting.size());
        answer.waiting.push_back({.refusals = refusals});
      }
      answer.waiting[*same].asks.push_back(fate.id);
    }
  };
  add(answer.asks);
  add(answer.drained);
  add(absl::MakeSpan(answer.others).subspan(0, kMaxListed));
}

bool ComesBack(const Question& question, const Fate& drained) {
  return Starts(drained.outcome) && std::ranges::count(question.drained_nodes, drained.node) > 0;
}

void NoteReturns(const Question& question, Answer& answer) {
  const auto back = std::ranges::find_if(answer.drained, [&](const Fate& fate) { return ComesBack(question, fate); });
  if (back == answer.drained.end()) return;
  answer.notes.push_back(absl::StrCat(back->name, " tolerates the cordon, so it would come back to ", back->node, "."));
}

bool IsYes(const Question& question, const Answer& answer) {
  const auto starts = [](const Fate& fate) { return Starts(fate.outcome); };
  const auto is_settled = [&](const Fate& fate) {
    return fate.outcome == Outcome::kStays ||
           (Starts(fate.outcome) && fate.blocking_budget.empty() && !ComesBack(question, fate));
  };
  const auto gets_room = [](const GangStatus& gang) {
    return gang.state != GangState::kWaiting && gang.state != GangState::kFailed;
  };
  const bool harms =
      !answer.refused_applications.empty() || std::ranges::count(answer.others, Outcome::kEvicted, &Fate::outcome) > 0;
  return std::ranges::all_of(answer.asks, starts) && std::ranges::all_of(answer.drained, is_settled) &&
         std::ranges::all_of(answer.gangs, gets_room) && !(question.config && harms);
}

}  // namespace

absl::StatusOr<Answer> Forecast(const Question& question, Partition& copy, Partition& spare, Nanos now,
                                int max_slices) {
  std::optional<Future> without;
  if (!IsAtRest(copy, now)) {
    spare = copy;
    without.emplace(spare, now, max_slices);
  }
  Answer answer;
  Future with(copy, now, max_slices);
  const Nanos span_before = SpanOf(copy.state());
  absl::Status status = Pose(question, with, answer);
  const Nanos span = std::max(span_before, SpanOf(copy.state()));
  if (status.ok()) status = with.Play(span);
  if (status.ok() && without) status = without->Play(span);
  if (!status.ok()) return status;
  ReadSubjects(question, with, answer);
  ReadOthers(question, with, without ? &*without : nullptr, answer);
  ReadCauses(with, answer);
  NoteReturns(question, answer);
  answer.yes = IsYes(question, answer);
  return answer;
}

}  // namespace berth::whatif
