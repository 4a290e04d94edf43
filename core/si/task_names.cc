#include "core/si/task_names.h"

#include "absl/strings/str_cat.h"

namespace berth {

TaskId TaskNames::Find(const std::string& application, const std::string& key) const {
  const TaskId task = state_.tasks.Find(key);
  if (task && ApplicationOf(task) == application && KeyOf(task) == key) return task;
  if (renamed_.empty()) return {};
  const auto found = renamed_.find(std::pair(application, key));
  return found == renamed_.end() ? TaskId{} : state_.tasks.Find(found->second);
}

std::string TaskNames::Add(const std::string& application, const std::string& key, const std::string& task_group) {
  std::string id = key;
  if (state_.tasks.Find(id)) {
    id = absl::StrCat(key, "@", application);
    for (int copy = 2; state_.tasks.Find(id); ++copy) id = absl::StrCat(key, "@", application, "#", copy);
    renamed_[std::pair(application, key)] = id;
  }
  if (id != key || !task_group.empty()) extras_[id] = {key, task_group};
  return id;
}

void TaskNames::Remove(TaskId task) {
  const auto found = extras_.find(state_.tasks[task].name);
  if (found == extras_.end()) return;
  renamed_.erase(std::pair(ApplicationOf(task), found->second.key));
  extras_.erase(found);
}

const std::string& TaskNames::ApplicationOf(TaskId task) const {
  const ApplicationId application = state_.tasks[task].application;
  return application ? state_.applications[application].name : none_;
}

const std::string& TaskNames::KeyOf(TaskId task) const {
  const std::string& id = state_.tasks[task].name;
  const auto found = extras_.find(id);
  return found == extras_.end() ? id : found->second.key;
}

const std::string& TaskNames::TaskGroupOf(TaskId task) const {
  const auto found = extras_.find(state_.tasks[task].name);
  return found == extras_.end() ? none_ : found->second.task_group;
}

}  // namespace berth
