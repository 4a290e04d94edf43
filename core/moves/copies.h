// Finds the tasks of an ensemble's workloads.
#pragma once

#include <string>
#include <vector>

#include "core/moves/forms.h"
#include "core/moves/move_state.h"

namespace berth {

// Of one workload. Valid until a task or a migration goes.
struct Copies {
  Move* move = nullptr;  // Its migration, unless that is cancelled.
  TaskId source;         // Of that.
  TaskId running;        // Any other that holds a node and is not ending.
  TaskId ask;
  std::vector<TaskId> ending;
  bool is_outdated = false;  // The running one has another revision.
  std::string position;      // Where it runs, or else has room reserved or is being moved to.

  // It neither runs nor is on its way to a node.
  [[nodiscard]] bool is_absent() const { return !running && move == nullptr; }
  // Where its traffic comes and goes, which during a migration is still the source's node.
  [[nodiscard]] const std::string& end() const { return move != nullptr ? move->about.from : position; }
};

[[nodiscard]] std::vector<Copies> FindCopies(const MoveContext& context, const Ensemble& ensemble);

// Whether one of its tasks is ending or being moved, other than `except`.
[[nodiscard]] bool HasDepartures(const Books& books, const Ensemble& ensemble, TaskId except = {});

// As CheckCopy, for one of the workloads. Those that keep together have to begin somewhere, so the others that are to
// leave their nodes do not hold it back by its affinity.
[[nodiscard]] std::optional<Refusal> CheckStep(const MoveContext& context, const Ensemble& ensemble, ShapeId variant,
                                               NodeId node, TaskId source, bool overlaps);

void AddForms(const Ensemble& ensemble, Forms& forms);
void LiftBookings(const State& state, const Ensemble& ensemble, Lift& lift);
// Its bookings, and all its tasks that hold a node.
void LiftAll(const Books& books, const Ensemble& ensemble, Lift& lift);

// The name of its application. Declares the implicit one, if that is the ensemble's.
[[nodiscard]] std::string PayerOf(Books& books, const Ensemble& ensemble);
// Why its application or its quotas do not allow these workloads to take what they do not hold yet, if they do not.
[[nodiscard]] std::optional<Refusal> CheckGrowth(Books& books, const Ensemble& ensemble,
                                                 const std::vector<Copies>& copies,
                                                 const std::vector<uint32_t>& workloads);

}  // namespace berth
