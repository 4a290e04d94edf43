#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/cache/cache.h"
#include "k8shim/client/backoff.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/preemption/nominator.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

// Carries out the core's disruptions through the Eviction API. A plan starts once its preemptor's nomination is stored.
// Its victims go one after another, and if there are several, only after a dry run of each. Not thread-safe; what it is
// given must outlive it, and it must outlive its requests.
class Evictor {
 public:
  // A plan that is not done by then is dropped, before the core stops waiting for it.
  static constexpr absl::Duration kPlanLasts = absl::Seconds(90);
  // For an eviction that is throttled or not answered.
  static constexpr int kMaxTries = 5;

  struct Plan {
    uint64_t id = 0;
    std::string preemptor;  // A UID, like the victims, or a gang's id. May be empty.
    std::vector<std::string> victims;
    std::string message;
  };
  struct Failure {
    std::string victim;  // Empty if the plan was outdated.
    std::string budget;
  };
  // Of victims. A refusal of a dry run counts too.
  struct Counts {
    uint64_t evicted = 0;
    uint64_t over_budget = 0;
    uint64_t refused = 0;
  };
  using OnFailure = std::function<void(uint64_t plan, const Failure&)>;

  Evictor(const Cache& cache, const Nominator& nominator, Lane& lane, EventWriter& events, Timers& timers,
          OnFailure on_failure);

  // Outdates the preemptor's earlier plan.
  void Add(Plan plan);
  void OnNominationStored(const std::string& preemptor);
  // The preemptor no longer needs its victims. What is left of its plan fails as outdated.
  void DropPlanOf(absl::string_view preemptor);
  // Ends all plans without a word.
  void Clear();

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  // Tells plans apart across streams, as their ids do not.
  using Serial = uint64_t;

  struct Run {
    Plan plan;
    bool started = false;
    bool dry = false;
    size_t next = 0;  // Of the victims.
    int tries = 0;    // For that victim.
    bool may_have_evicted = false;
    bool in_flight = false;
    std::optional<Backoff> backoff;
    std::vector<std::string> evicted;
    std::optional<Failure> failure;

    void PassVictim();
  };

  Run* Find(Serial serial);
  void Queue(Serial serial);
  // Moves on to a victim that still has to be stopped. Null if there is none left.
  PodPtr NextVictim(Run& run);
  void Step(Serial serial);
  void OnResult(Serial serial, const Pod& victim, const ApiResult& result);
  void Announce(const Pod& victim, const std::string& message);
  [[nodiscard]] std::string BudgetOf(const Pod& victim) const;
  void GiveUp(Serial serial, Failure failure);
  void Report(Serial serial, absl::Duration deadline);
  void End(Serial serial);

  const Cache& cache_;
  const Nominator& nominator_;
  Lane& lane_;
  EventWriter& events_;
  Timers& timers_;
  const OnFailure on_failure_;

  absl::node_hash_map<Serial, Run> runs_;
  absl::flat_hash_map<std::string, Serial> by_preemptor_;
  Serial last_serial_ = 0;
  Counts counts_;
  WarningLimit warnings_;
};

}  // namespace berth::k8shim
