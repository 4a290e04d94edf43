// Counts tasks by domain. Each Acquire is paired with one Release.
#pragma once

#include <string>

#include "core/model/state.h"

namespace berth {

// Takes over the caller's hold on the selection, and on the region, which only spread has. A spread's guard is
// shared only among equal skews.
TallyId AcquireTally(State& state, Tally::Kind kind, SelectionId selection, const std::string& topology_key,
                     RegionId region = {}, uint32_t max_skew = 0);
void Release(State& state, TallyId id);

// Visits the tallies that would count the task, wherever it were.
template <typename Visit>
void ForEachTally(const State& state, const Task& task, Visit visit) {
  for (const SelectionId selection : state.identities[task.identity].selections) {
    for (const TallyId tally : state.census.selections[selection].tallies) visit(tally);
  }
  if (const RelationRows* rows = state.shapes[task.shape].rows.get()) {
    for (const TallyId guard : rows->guards) visit(guard);
  }
}

// The node that a task is on or has reserved, and what it adds there. `sign` is 1 or -1.
inline NodeId SeatOf(const Task& task) { return task.node ? task.node : task.reserved_on; }
inline Presence PresenceOf(const Task& task, int sign) {
  return task.node ? Presence{.present = sign, .leaving = task.leaving ? sign : 0} : Presence{.reserved = sign};
}

// For a task that has a seat.
void CountInTallies(State& state, const Task& task, Presence change);

}  // namespace berth
