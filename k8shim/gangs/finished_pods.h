#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/gangs/gangs.h"

namespace berth::k8shim {

// Learns how members have ended, which the watch of live pods does not show, and tells their gangs. Its own watch opens
// only once there is a gang, and it keeps only pods that were bound as members. Not thread-safe; what it is given must
// outlive it.
class FinishedPods final : public GangObserver {
 public:
  // Of a gang's finished pods that still exist.
  struct Outcome {
    int64_t succeeded = 0;
    int64_t failed = 0;
    int64_t succeeded_drivers = 0;
    int64_t failed_drivers = 0;
  };

  // `on_changed` hears the id of each gang whose Outcome has changed.
  FinishedPods(Gangs& gangs, std::vector<const Dialect*> dialects, Subscriptions& subscriptions,
               std::function<void(const std::string&)> on_changed);

  // Opens the watch, unless it is open.
  void Start();
  [[nodiscard]] bool listed() const { return listed_; }
  [[nodiscard]] Outcome OutcomeOf(const std::string& gang) const;

  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;

 private:
  struct Finished {
    Seat seat;
    std::string start;       // As its Binding recorded it.
    std::string controller;  // May be empty.
    bool succeeded = false;
    bool spark = false;
    bool driver = false;
    bool stopped = false;  // It is being deleted, so it may have exited cleanly with its work undone.
  };
  struct Tally {
    Outcome outcome;
    // The members that need no replacement: by their start and again by their controller, and by group.
    std::map<std::pair<std::string, std::string>, int64_t> done;
  };

  bool Set(Json object);
  void Remove(const std::string& id);
  void Count(const Finished& pod, int sign);
  // `run` is a start or a controller.
  void Report(const Seat& seat, const std::string& run);

  Gangs& gangs_;
  const std::vector<const Dialect*> dialects_;
  Subscriptions& subscriptions_;
  const std::function<void(const std::string&)> on_changed_;
  bool started_ = false;
  bool listed_ = false;
  absl::flat_hash_map<std::string, Finished> pods_;
  absl::flat_hash_map<std::string, Tally> tallies_;
};

}  // namespace berth::k8shim
