#include "core/moves/sweep.h"

#include <algorithm>

#include "core/moves/clearing.h"
#include "core/moves/ordinary.h"

namespace berth {
namespace {

std::vector<std::pair<TaskId, uint64_t>> ListWaiting(const Books& books, Effort& effort) {
  const State& state = books.state;
  const auto& cohorts = books.dispatcher.backlog().cohorts();
  std::vector<std::pair<TaskId, uint64_t>> asks;
  for (const CohortId id : cohorts) {
    const TaskId first = cohorts[id].asks.begin()->second;
    asks.emplace_back(first, state.tasks[first].sequence);
  }
  std::ranges::sort(asks, {}, [&](const auto& ask) {
    const Task& task = state.tasks[ask.first];
    return std::tuple(task.priority, -Sum{task.create_time}, UINT64_MAX - task.sequence);
  });
  effort.Spend(20 * asks.size());
  return asks;
}

// Their sources' room is about to be free, and may be all that is needed.
bool HasPendingDepartures(const MoveContext& context) {
  return context.moves.clearing || std::ranges::any_of(context.moves.moves, [&](const auto& each) {
           return each.second.about.ensemble.empty() && context.books.state.tasks.Find(each.second.about.allocation);
         });
}

}  // namespace

void CarryOnSweep(const MoveContext& context, bool is_quiet) {
  const Books& books = context.books;
  const State& state = books.state;
  Sweep& sweep = context.moves.sweep.value();
  // One that a change makes it miss is seen in the next round, which that change brings about.
  while (sweep.next < books.moves.owned_allocations.size()) {
    if (context.effort.Exhausted()) return;
    const TaskId id = books.moves.owned_allocations.ids()[sweep.next++];
    context.effort.Spend(3);
    if (!IsFreeToMove(books, id)) continue;
    sweep.nodes.Insert(state.tasks[id].node);
    MoveIfMisplaced(context, id);
  }
  const bool may_clear =
      !sweep.nodes.empty() && books.options.max_concurrent_moves > 0 && !HasPendingDepartures(context);
  if (may_clear && !is_quiet) context.moves.rounds.WakeAt(books.now + kSecond);
  if (may_clear && is_quiet) {
    if (!sweep.asks) sweep.asks = ListWaiting(books, context.effort);
    for (; !sweep.asks->empty(); sweep.asks->pop_back()) {
      if (context.effort.Exhausted()) return;
      const auto [id, sequence] = sweep.asks->back();
      context.effort.Spend(30);
      if (state.tasks.Contains(id) && state.tasks[id].sequence == sequence && books.dispatcher.backlog().CohortOf(id) &&
          BeginClearing(context, id, sweep.nodes))
        break;
    }
  }
  context.moves.sweep.reset();
}

}  // namespace berth
