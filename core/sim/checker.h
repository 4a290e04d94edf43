#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "core/engine/partition.h"
#include "core/sim/world.h"

// Holds the engine to what the world knows. Each check throws a Violation that says what differs.
namespace berth::sim {

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void Expect(bool holds, const std::string& otherwise);

Amounts Named(const State& state, const Totals& totals);

// The engine's nodes, tasks and sums are the world's.
void CheckBooks(const World& world, const State& state);
// What the engine searches is what its nodes have free: no trial has left a trace.
void CheckFreeRoom(const Partition& partition);
// At rest: each waiting ask was last told its true cause, and an explanation has the true counts.
void CheckReasons(const World& world, const Partition& partition, const std::map<std::string, Refusals>& told);
// After everything has been removed.
void CheckNothingIsLeft(const State& state);

}  // namespace berth::sim
