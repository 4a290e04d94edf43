#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "k8shim/conditions/condition_writer.h"
#include "k8shim/events/waiting_events.h"

namespace berth::k8shim {

// Tells pods why they wait, in their condition and in an event alike. Not thread-safe; what it is given must outlive
// it.
class Explainer {
 public:
  Explainer(ConditionWriter& conditions, WaitingEvents& events) : conditions_(conditions), events_(events) {}

  // It hears of every cause, and returns whether that is to be written.
  using Filter = std::function<bool(const std::string& uid, const Condition& why)>;
  void SetFilter(Filter filter) { filter_ = std::move(filter); }

  // The pod must be waiting in the cache. `repeats` is as in berth.v1.Waiting.
  void Tell(const std::string& uid, std::shared_ptr<const Condition> why, uint32_t repeats = 0) {
    if (filter_ && !filter_(uid, *why)) return;
    // The writer keeps a standing cause until it is written, so a repeat has nothing to add.
    if (repeats == 0 || !events_.HasCause(uid)) conditions_.Want(uid, why);
    events_.Note(uid, std::move(why), repeats);
  }
  // The pod has got past its cause, at least for now.
  void Withdraw(const std::string& uid) {
    conditions_.Withdraw(uid);
    events_.Withdraw(uid, /*tried=*/true);
  }
  // The cause is unknown until the next stream tells it.
  void Suspend(const std::string& uid) {
    conditions_.Withdraw(uid);
    events_.Withdraw(uid, /*tried=*/false);
  }
  // Call when the pod is bound or gone.
  void Forget(const std::string& uid) {
    conditions_.Forget(uid);
    events_.Forget(uid);
  }

 private:
  ConditionWriter& conditions_;
  WaitingEvents& events_;
  Filter filter_;
};

}  // namespace berth::k8shim
