#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/model/ids.h"
#include "core/model/nanos.h"

namespace berth {

// Asks that pause after a failed placement, so that a failure which repeats cannot keep the shim busy.
class Retries {
 public:
  // `failures` counts this one too.
  void Pause(TaskId ask, std::string reason, int failures, Nanos now);
  // Does nothing if the ask is not paused.
  void Cancel(TaskId ask);

  // Null if the ask is not paused.
  [[nodiscard]] const std::string* ReasonOf(TaskId ask) const;
  // An ask whose pause is over, if there is one.
  [[nodiscard]] TaskId FirstDue(Nanos now) const { return NextDeadline() <= now ? ends_.begin()->second : TaskId{}; }
  [[nodiscard]] Nanos NextDeadline() const { return ends_.empty() ? kNever : ends_.begin()->first; }

 private:
  struct Paused {
    Nanos until = 0;
    std::string reason;
  };

  std::map<TaskId, Paused> paused_;
  std::set<std::pair<Nanos, TaskId>> ends_;
};

}  // namespace berth
