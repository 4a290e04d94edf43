#pragma once

#include <functional>
#include <set>
#include <string>

#include "absl/time/time.h"
#include "k8shim/timers.h"

namespace berth::k8shim::swm {

// Gathers changes, so that looking at them takes at most a fifth of the shim's time. Not thread-safe; the timers must
// outlive it.
class Pacer {
 public:
  static constexpr absl::Duration kGather = absl::Milliseconds(20);
  static constexpr absl::Duration kPoll = absl::Seconds(1);

  // It starts paused.
  Pacer(Timers& timers, std::function<void(const std::string& scope)> look);

  void Touch(const std::string& scope);
  // Touches it within kPoll.
  void Poll(const std::string& scope);
  void SetPaused(bool paused);
  // Looks now at what has been touched, unless paused.
  void Flush();

 private:
  void Schedule();

  Timers& timers_;
  const std::function<void(const std::string&)> look_;
  std::set<std::string> touched_;
  std::set<std::string> polled_;
  absl::Duration gather_ = kGather;
  bool paused_ = true;
  bool scheduled_ = false;
};

}  // namespace berth::k8shim::swm
