#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/engine/dispatcher.h"
#include "core/engine/gang_desk.h"
#include "core/engine/move_desk.h"
#include "core/engine/reporter.h"
#include "core/gang/scene.h"
#include "core/model/deadlines.h"
#include "core/model/decisions.h"
#include "core/model/pauses.h"
#include "core/model/state.h"
#include "core/preemption/agenda.h"
#include "core/preemption/victim_index.h"

namespace berth {

// What a partition is started with.
struct PartitionOptions {
  NodeOrder::Policy node_policy = NodeOrder::Policy::kSpread;  // Unless the configuration names one.
  Nanos finished_age = 72 * 3600 * kSecond;                    // How long finished applications are kept,
  size_t finished_count = 10'000;                              // and how many of them.
  Nanos gang_hold_after = 30 * kSecond;  // The age from which a refused gang may hold room as it frees.
  uint32_t max_concurrent_moves = 8;
};

// The state together with all that is derived from it, and the steps that keep them in agreement.
// The *_changes files are written in these steps.
class Books {
 public:
  // Counts the task on its node and in its quotas, or puts it in the backlog.
  void Enter(TaskId id);
  void Withdraw(TaskId id);

  // Runs `change`, which may edit the task's row, while the task is not counted anywhere.
  template <typename Change>
  void Edit(TaskId id, Change change) {
    Withdraw(id);
    change(state.tasks[id]);
    Enter(id);
  }

  // Has the reservations on the node looked at again.
  void DoubtReservationsOn(NodeId node);
  // The same for the related reservations.
  void DoubtRelatedReservations();
  // Call after a task that has a seat has been counted in the census, or taken out.
  void NoteCensusChange(const Task& task, bool came);
  // Has waiting asks' causes reviewed, and preemption tried again, soon.
  void NoteChange();

  // Why a waiting ask is kept out of the backlog, if it is.
  [[nodiscard]] std::optional<Refusal> HoldOn(TaskId id) const;

  // Whether the shim's window has room for another placement.
  [[nodiscard]] bool MayPlace() const {
    return session.max_unconfirmed == 0 || state.unconfirmed < session.max_unconfirmed;
  }

  Scene SceneFor(Effort& effort) { return {state, dispatcher.finder(), effort}; }

  PartitionOptions options;
  Session session;
  bool in_snapshot = false;
  Nanos now = 0;   // Of the input or slice under way.
  Decisions said;  // Until the partition hands them out.

  State state;
  Dispatcher dispatcher;
  Reporter reporter;
  IdSet<TaskId> untold_held;
  Pauses retries;  // Asks whose placement failed.
  Deadlines<ApplicationId> completing;
  Nanos refused_tried_at = 0;

  VictimIndex victims;
  Agenda agenda;
  Pauses refused_victims;
  Deadlines<TaskId> leaving;                    // When each counts as overdue.
  IdSet<NodeId> being_vacated;                  // Where more is leaving than is reserved.
  std::map<std::string, Nanos> over_max_since;  // By queue.
  IdSet<TaskId> related_reservations;           // Whose rules depend on other tasks.
  IdSet<TaskId> doubted_reservations;
  bool all_reservations_doubted = false;
  std::vector<Reservation> stored_reservations;  // From the snapshot under way.

  GangDesk gangs;
  MoveDesk moves;

 private:
  void EnterWaiting(TaskId id);
  void NoteGangChange(const Task& task);
  void NoteLoadChange(TaskId id, bool entered);
};

}  // namespace berth
