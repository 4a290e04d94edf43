#pragma once

#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/model/state.h"

namespace berth {

// si.v1 knows a task by its application and key, and the engine by one id. The id is the key unless another task
// already has that id. Only those exceptions, and task groups, which the engine does not know, are stored here.
// An empty application means a foreign task. The state must outlive this object.
class TaskNames {
 public:
  explicit TaskNames(const State& state) : state_(state) {}

  [[nodiscard]] TaskId Find(const std::string& application, const std::string& key) const;
  // Returns the id for a task that Find does not know. The engine must be told of it before the next call.
  std::string Add(const std::string& application, const std::string& key, const std::string& task_group);
  // Call before the engine releases the task.
  void Remove(TaskId task);

  [[nodiscard]] const std::string& ApplicationOf(TaskId task) const;
  [[nodiscard]] const std::string& KeyOf(TaskId task) const;
  [[nodiscard]] const std::string& TaskGroupOf(TaskId task) const;

 private:
  struct Extra {
    std::string key;
    std::string task_group;
  };

  const State& state_;
  const std::string none_;
  absl::flat_hash_map<std::string, Extra> extras_;                                 // By id.
  absl::flat_hash_map<std::pair<std::string, std::string>, std::string> renamed_;  // Ids, by application and key.
};

}  // namespace berth
