#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "core/model/state.h"

namespace berth {

// What an application says of its gang.
struct GangTerms {
  NamedAmounts total;  // Of all its placeholders.
  bool hard = false;
  Nanos timeout = 0;
};

// Follows si.v1's placeholders. To the engine they are the members of a gang that has the application's id. A real ask
// waits beside them in a group that may place nothing, and joins its placeholder's group as that ends, so that it
// claims the slot which is left. Tasks go by the engine's ids. The state must outlive this.
class Placeholders {
 public:
  // What to do for one application, in this order.
  struct Steps {
    std::vector<TaskId> replaced;   // Placeholders that the manager is to stop for a real ask,
    std::vector<TaskId> timed_out;  // and for nothing.
    std::vector<TaskId> dropped;    // Asks that time out, and are released at once.
    std::vector<TaskId> loosened;   // Real asks that leave the gang.
    std::optional<GangSpec> gang;
    std::vector<std::string> removed_gangs;
  };

  explicit Placeholders(const State& state) : state_(state) {}

  void AddApplication(const std::string& id, GangTerms terms);
  void RemoveApplication(const std::string& id);

  // Why a new placeholder cannot be taken, or else OK.
  [[nodiscard]] absl::Status Check(const std::string& application, const std::string& task_group) const;
  // For a new task, before the engine is told of it: makes it a member, if it is a placeholder or has to wait for one.
  void Join(TaskSpec& task, const std::string& task_group, Nanos now);
  // Call before the engine releases a task. Returns the real ask that now joins its group, if there is one.
  TaskId Leave(TaskId id, bool replaced);

  void Hear(const Decisions& decisions, Nanos now);

  // Nothing if no application needs any.
  std::optional<Steps> NextSteps(Nanos now);
  [[nodiscard]] Nanos NextDeadline() const { return due_.empty() ? kNever : due_.begin()->first; }

 private:
  struct TaskGroup {
    uint32_t members = 0;
    uint32_t gone = 0;
    std::set<std::string> unused;  // Placeholders that are not on their way out.
    std::deque<std::string> asks;
  };

  struct Job {
    GangTerms terms;
    std::map<std::string, Sum> offered;  // By its placeholders so far.
    int32_t priority = 0;
    PreemptionTerms preemption;
    GangState state = GangState::kWaiting;
    Nanos end = kNever;  // Of the placeholders that stay unused.
    std::map<std::string, TaskGroup> groups;
    std::map<std::string, std::string> swaps;  // Real asks, by placeholder.
  };

  // None unless it still waits for a placeholder.
  [[nodiscard]] TaskId FindRealAsk(const std::string& application, const std::string& id) const;
  [[nodiscard]] GangSpec GangOf(const std::string& application, const Job& job) const;
  void Start(const std::string& application, Job& job, Nanos now);
  void Pair(const std::string& application, Job& job, TaskGroup& group, Steps& steps) const;
  void GiveUpUnused(TaskGroup& group, Steps& steps) const;

  const State& state_;
  std::map<std::string, Job> jobs_;
  std::set<std::pair<Nanos, std::string>> due_;  // A time of zero means at once.
};

}  // namespace berth
