#include "core/engine/retries.h"

#include <algorithm>

namespace berth {

void Retries::Pause(TaskId ask, std::string reason, int failures, Nanos now) {
  constexpr int kMostDoublings = 5;
  const Nanos until = now + (kSecond << std::clamp(failures - 1, 0, kMostDoublings));
  paused_[ask] = {until, std::move(reason)};
  ends_.emplace(until, ask);
}

void Retries::Cancel(TaskId ask) {
  const auto found = paused_.find(ask);
  if (found == paused_.end()) return;
  ends_.erase({found->second.until, ask});
  paused_.erase(found);
}

const std::string* Retries::ReasonOf(TaskId ask) const {
  const auto found = paused_.find(ask);
  return found == paused_.end() ? nullptr : &found->second.reason;
}

}  // namespace berth
