#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/engine/partition.h"
#include "core/journal/image.h"
#include "core/sim/generator.h"
#include "core/sim/world.h"

namespace berth::sim {

// Joins a world to the real engine. It checks each decision, and then lets the world learn of it.
class SimulatedShim {
 public:
  SimulatedShim(World& world, Generator& dice) : world_(world), dice_(dice) {}

  // These follow a change that the world has already made.
  void Send(Batch batch);
  void Configure();
  // Sends a snapshot, to a new core if `core_restarts`.
  void Reconnect(bool core_restarts);

  // A copy, saved and loaded, must carry on exactly as the original would.
  void ContinueWithACopy() { partition_ = journal::LoadImage(journal::SaveImage(Partition(partition_))).value(); }

  void Work(int64_t effort);
  // Until the engine has nothing to do now.
  void Settle();
  // Lets deadlines pass until none is near, and checks what waiting asks were told.
  void Rest();

  // The history, folded, has exactly the world's allocations and reservations.
  void CheckHistory() const;

  [[nodiscard]] const State& state() const { return partition_.state(); }
  // Placements as "ask@node", and victims as "-victim".
  [[nodiscard]] const std::vector<std::string>& history() const { return history_; }

 private:
  void Listen();
  void Fold(const events::Record& record);
  void OnPlacement(const Placement& placement);
  void OnReservation(const Reservation& reservation, const std::vector<Disruption>& disruptions);
  [[nodiscard]] bool WindowIsFull() const;

  World& world_;
  Generator& dice_;
  Partition partition_;
  Session session_{.epoch = 1};
  std::map<std::string, Refusals> told_;
  std::vector<std::string> history_;
  std::map<std::string, std::pair<std::string, NamedAmounts>> folded_;  // By task, and "reserved " and task.
};

}  // namespace berth::sim
