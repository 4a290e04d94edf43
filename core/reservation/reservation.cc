#include "core/reservation/reservation.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/placement/eligibility.h"
#include "core/placement/free_room.h"
#include "core/placement/relation_rules.h"
#include "core/queues/charges.h"
#include "core/queues/limits.h"
#include "core/reservation/trial.h"

namespace berth {

Prospect ProspectOn(State& state, TaskId ask, NodeId node) {
  const Task& task = state.tasks[ask];
  const Shape& shape = state.shapes[task.variant];
  if (!state.nodes[node].declared || CheckFixedRules(shape.spec->constraints, state.nodes[node].spec)) {
    return Prospect::kNone;
  }
  const Application& application = state.applications[task.application];
  const auto fits = [&](When when) {
    return HasRoom(state.nodes[node], shape.request, when) && !CheckRelations(state, shape, node, when) &&
           !CheckAccount(state, application.account, {shape.request, !application.started}, when);
  };
  ChargeReservation(state, ask, -1);
  const Prospect prospect = fits(When::kNow)          ? Prospect::kNow
                            : fits(When::kEventually) ? Prospect::kEventually
                                                      : Prospect::kNone;
  ChargeReservation(state, ask, 1);
  return prospect;
}

bool WouldVoid(State& state, TaskId ask, NodeId node, const std::vector<TaskId>& victims,
               const std::vector<TaskId>& others) {
  Trial trial(state);
  for (const TaskId victim : victims) trial.Stop(victim, {});
  state.tasks[ask].reserved_on = node;
  ChargeReservation(state, ask, 1);
  const bool voids = std::ranges::any_of(others, [&](TaskId other) {
    return ProspectOn(state, other, state.tasks[other].reserved_on) == Prospect::kNone;
  });
  ChargeReservation(state, ask, -1);
  state.tasks[ask].reserved_on = {};
  return voids;
}

Refusal ExplainReservation(const State& state, TaskId ask, NodeId node) {
  constexpr size_t kNamesShown = 3;
  std::vector<std::string> names;
  for (const TaskId task : state.victims.Of(ask).empty() ? state.node_tasks.Of(node) : state.victims.Of(ask)) {
    if (state.tasks[task].leaving) names.push_back(DisplayName(state, task));
  }
  std::ranges::sort(names);
  const bool more = names.size() > kNamesShown;
  if (more) names.resize(kNamesShown);
  return {.rule = Rule::kVictimsEnding,
          .subject = absl::StrCat(absl::StrJoin(names, ", "), more ? " and others" : ""),
          .nearest_node = state.nodes[node].name};
}

}  // namespace berth
