#pragma once

#include "core/model/state.h"

// The only code that adds a task to the state's sums and lists. A sign of 1 counts it and -1 takes it out; its row
// must be the same at both.
namespace berth {

void Charge(State& state, TaskId id, int sign);

// The part of Charge that the rules read, for a task that has a node.
void ChargeRoom(State& state, TaskId id, int sign);

// The parts of Charge that add to loads a task that is leaving, and a waiting ask's reservation if it has one.
void ChargeLeaving(State& state, TaskId id, int sign);
void ChargeReservation(State& state, TaskId id, int sign);

}  // namespace berth
