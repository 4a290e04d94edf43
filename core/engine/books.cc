#include "core/engine/books.h"

#include "core/queues/queue_tree.h"

namespace berth {

Books::Books(NodeOrder order) : dispatcher(std::move(order)) { CreateRootQueue(state); }

void Books::Enter(TaskId id) {
  const Task& task = state.tasks[id];
  const Resources& request = RequestOf(state, id);
  const QueueId leaf = QueueOf(state, id);
  const bool waiting = task.phase == Phase::kWaiting;
  for (QueueId queue = leaf; queue; queue = state.queues[queue].parent) {
    (waiting ? state.queues[queue].pending : state.queues[queue].used).Add(request);
  }
  if (!waiting) {
    state.nodes[task.node].used.Add(request);
    state.node_tasks.Add(task.node, id);
    if (task.phase == Phase::kPlaced) ++state.unconfirmed;
    dispatcher.RoomTaken(state, task.node, leaf);
  } else if (HoldOn(id)) {
    untold_held_.Insert(id);
  } else {
    reporter.AddAsk(dispatcher.AddAsk(state, id), id);
  }
}

void Books::Withdraw(TaskId id) {
  const Task& task = state.tasks[id];
  const Resources& request = RequestOf(state, id);
  const QueueId leaf = QueueOf(state, id);
  const bool waiting = task.phase == Phase::kWaiting;
  for (QueueId queue = leaf; queue; queue = state.queues[queue].parent) {
    (waiting ? state.queues[queue].pending : state.queues[queue].used).Subtract(request);
  }
  if (!waiting) {
    state.nodes[task.node].used.Subtract(request);
    state.node_tasks.Remove(id);
    if (task.phase == Phase::kPlaced) --state.unconfirmed;
    dispatcher.RoomFreed(state, task.node, leaf);
  } else if (const CohortId cohort = dispatcher.backlog().CohortOf(id)) {
    reporter.RemoveAsk(cohort, id);
    dispatcher.RemoveAsk(state, id);
  } else {
    untold_held_.Erase(id);
  }
}

std::optional<Refusal> Books::HoldOn(TaskId id) const {
  const Application& application = state.applications[state.tasks[id].application];
  if (!application.queue) return Refusal{.rule = Rule::kApplicationUnknown, .subject = application.name};
  if (const std::string* reason = retries.ReasonOf(id)) {
    return Refusal{.rule = Rule::kPlacementFailed, .subject = *reason};
  }
  return std::nullopt;
}

void Books::ReportHeld(Effort& effort, std::vector<Waiting>& out) {
  constexpr uint64_t kEffortPerAsk = 50;
  while (!untold_held_.empty() && !effort.Exhausted()) {
    const TaskId id = untold_held_.Pop();
    if (std::optional<Refusal> hold = HoldOn(id)) out.push_back({{state.tasks[id].name}, {*std::move(hold)}});
    effort.Spend(kEffortPerAsk);
  }
}

}  // namespace berth
