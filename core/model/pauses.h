#pragma once

#include <map>
#include <string>
#include <utility>

#include "core/model/deadlines.h"
#include "core/model/ids.h"

namespace berth {

// Tasks that are left alone for a while, each for a reason.
class Pauses {
 public:
  void Pause(TaskId task, std::string reason, Nanos until) {
    reasons_[task] = std::move(reason);
    ends_.Set(task, until);
  }

  // Does nothing if the task is not paused.
  void Cancel(TaskId task) {
    reasons_.erase(task);
    ends_.Cancel(task);
  }

  // Ends and returns a pause that is over, if there is one.
  TaskId PopDue(Nanos now) {
    const TaskId task = ends_.PopDue(now);
    reasons_.erase(task);
    return task;
  }

  // Null if the task is not paused.
  [[nodiscard]] const std::string* ReasonOf(TaskId task) const {
    const auto found = reasons_.find(task);
    return found == reasons_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] Nanos Next() const { return ends_.Next(); }

 private:
  friend struct Reflection;

  std::map<TaskId, std::string> reasons_;
  Deadlines<TaskId> ends_;
};

}  // namespace berth
