#pragma once

#include <vector>

#include "core/engine/books.h"

// The one way to stop a running task, and the count of tasks that are on their way out. Room is free only when the
// shim releases a task; until then it is merely expected.
namespace berth {

// Tells the shim to stop the victims, least important first. `about` has all but the id and the victims. A slot among
// them loses its room at once.
void BeginDisruption(Books& books, Disruption about, TaskId preemptor, const std::vector<TaskId>& victims);
void FailDisruption(Books& books, const DisruptionFailure& failure);
// Stops expecting the room of tasks that are overdue, and lets refused victims be chosen again.
void AgeDisruptions(Books& books);

// These four are for a task that is withdrawn.
void SetEndTime(Books& books, TaskId id, Nanos end_time);
// It is no longer a victim.
void ForgetDisruption(Books& books, TaskId id);
void NoteGone(Books& books, TaskId id);
// It no longer waits for victims, nor for room.
void DropReservation(State& state, TaskId id);

}  // namespace berth
