#pragma once

#include <cstdint>
#include <string>

#include "k8shim/events/event_writer.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// Warns a gang's first pod when a timeout passes. Not thread-safe; what it is given must outlive it.
class GangEvents final : public GangObserver {
 public:
  GangEvents(const Gangs& gangs, EventWriter& events, Timers& timers)
      : gangs_(gangs), events_(events), timers_(timers) {}

  void OnStatus(const Gang& gang, const GangStatus& before) override;

 private:
  void WarnIfPartial(const std::string& id, int64_t start_time);
  void Warn(const Gang& gang, const char* action, const std::string& text);

  const Gangs& gangs_;
  EventWriter& events_;
  Timers& timers_;
};

}  // namespace berth::k8shim
