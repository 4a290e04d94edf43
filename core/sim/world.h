#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/config/config.h"
#include "core/model/inputs.h"
#include "core/sim/plain_rules.h"

namespace berth::sim {

// The simulated cluster as its shim knows it. It learns only from the engine's decisions, never from its state.
// Creation times are distinct, so that the order of arrival never decides.
struct World {
  struct Work {
    TaskSpec spec;         // With a node once it is placed, and a reserved node while it has a reservation.
    uint64_t attempt = 0;  // Set while a placement awaits its answer.
    int failures = 0;
    Nanos paused_until = 0;
    uint64_t disruption = 0;  // Set from being named a victim until it is stopped or refused.
    Nanos leaving_until = 0;
  };

  // Null if the configuration has no such queue.
  [[nodiscard]] const QueueConfig* FindQueue(const std::string& path) const;
  // Brings `ran` up to date.
  void NoteWhatRan();

  std::shared_ptr<const PartitionConfig> config;  // Its one rule takes the queue that an application asks for.
  std::map<std::string, NodeSpec> nodes;
  std::map<std::string, ApplicationSpec> applications;
  std::map<std::string, Work> tasks;
  std::map<std::string, Labels> scopes;
  std::set<std::string> ran;  // Applications that have held room since they last had no task.
  BudgetSpec budget;          // Selects by the label "role".
  Nanos now = 1000 * kSecond;
};

// A queue's path and those of its ancestors, from itself up.
std::vector<std::string> PathsUpFrom(std::string path);

// Sums made afresh from the world's tasks.
struct Recount {
  struct Use {
    Amounts used;
    Amounts leaving;
    Amounts reserved;
    int64_t count = 0;  // Tasks on a node; started applications under a limit.

    // What another ask cannot have now, and when all that is leaving has gone.
    [[nodiscard]] Amounts Now() const;
    [[nodiscard]] Amounts Eventually() const;
  };

  // A maximum that an application is under. `key` is a queue's path, with the user or group after a space.
  struct Limit {
    std::string key;
    NamedAmounts max;
    uint64_t max_applications = 0;
  };

  explicit Recount(const World& world);

  // The first of the limits of a waiting ask that refuses it.
  std::optional<Cause> FirstLimit(const TaskSpec& ask, When when);

  Amounts capacity;
  std::map<std::string, std::string> queue_of;  // For the applications that are in one.
  std::map<std::string, std::vector<Limit>> limits_of;
  std::set<std::string> started;
  std::map<std::string, Use> nodes;
  std::map<std::string, Use> limits;
  std::map<std::string, Amounts> pending;  // By queue.
  std::map<std::string, Amounts> application_used;
  uint32_t unconfirmed = 0;
};

}  // namespace berth::sim
