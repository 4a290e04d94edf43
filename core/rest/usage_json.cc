#include "core/rest/usage_json.h"

#include <algorithm>
#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

struct Running {
  std::string application;
  std::string holder;
  std::string group;
  std::string queue;
  ResourceMap used;
};

struct UsageTree {
  UsageTree& At(absl::string_view path) {
    UsageTree* tree = this;
    for (const absl::string_view step : absl::StrSplit(path, '.')) {
      tree = &tree->children[std::string(step)];
    }
    return *tree;
  }

  ResourceMap used;
  std::vector<std::string> applications;
  const LimitConfig* limit = nullptr;  // One that names the holder.
  std::map<std::string, UsageTree> children;
};

struct Holder {
  TextMap groups;  // By application.
  std::vector<std::string> applications;
  UsageTree above_root;
};

class Usage {
 public:
  // An empty name means everyone.
  Usage(PartitionReader& reader, Quota::Kind kind, const std::string& name) : users_(kind == Quota::Kind::kUser) {
    const auto wanted = [&](const std::string& holder) { return name.empty() ? !holder.empty() : holder == name; };
    std::deque<Running> running;
    reader.VisitAll(&State::applications, kRowsToCopy, [&](const State& state, ApplicationId id) {
      const Application& application = state.applications[id];
      const std::string& holder = users_ ? application.spec.user : application.group;
      if (!application.queue || !application.started || !wanted(holder)) return;
      running.push_back({std::string(YuniKornId(application)), holder, application.group,
                         state.queues[application.queue].name, ToResourceMap(state, application.used)});
    });
    reader.VisitAll(&State::queues, kRowsToCopy, [&](const State& state, QueueId id) {
      const Queue& queue = state.queues[id];
      if (queue.config && !queue.config->limits.empty()) limited_.emplace(queue.name, queue.config);
    });
    for (const Running& one : running) Add(one);
    for (const auto& [path, config] : limited_) {
      for (const LimitConfig& limit : config->limits) {
        for (const std::string& holder : users_ ? limit.users : limit.groups) {
          if (users_ && holder == "*") {
            for_any_user_[path] = &limit;
          } else if (wanted(holder)) {
            holders_[holder].above_root.At(path).limit = &limit;
          }
        }
      }
    }
  }

  [[nodiscard]] bool empty() const { return holders_.empty(); }

  void WriteEach(JsonWriter& json) const {
    for (const auto& [name, holder] : holders_) {
      json.BeginObject().Key(users_ ? "userName" : "groupName").String(name);
      if (users_) {
        WriteIfSet(json, "groups", holder.groups);
      } else {
        WriteIfSet(json, "applications", holder.applications);
      }
      WriteTree(json.Key("queues"), holder.above_root.children.at("root"), "root");
      json.EndObject();
    }
  }

 private:
  void Add(const Running& running) {
    Holder& holder = holders_[running.holder];
    holder.applications.push_back(running.application);
    if (!running.group.empty()) holder.groups[running.application] = running.group;
    UsageTree* tree = &holder.above_root;
    for (const absl::string_view step : absl::StrSplit(running.queue, '.')) {
      tree = &tree->At(step);
      AddTo(tree->used, running.used);
      tree->applications.push_back(running.application);
    }
  }

  void WriteTree(JsonWriter& json, const UsageTree& tree, const std::string& path) const {
    json.BeginObject().Key("queuePath").String(path);
    WriteIfSet(json, "resourceUsage", tree.used);
    WriteIfSet(json, "runningApplications", tree.applications);
    const auto any = for_any_user_.find(path);
    if (const LimitConfig* limit = tree.limit == nullptr && any != for_any_user_.end() ? any->second : tree.limit) {
      WriteIfSet(json, "maxResources", ToResourceMap(limit->max));
      WriteIfSet(json, "maxApplications", Clamp(limit->max_applications));
    }
    if (!tree.children.empty()) {
      json.Key("children").BeginArray();
      for (const auto& [step, child] : tree.children) WriteTree(json, child, absl::StrCat(path, ".", step));
      json.EndArray();
    }
    json.EndObject();
  }

  bool users_;
  std::map<std::string, std::shared_ptr<const QueueConfig>> limited_;  // By path. Owns the limits.
  std::map<std::string, const LimitConfig*> for_any_user_;
  std::map<std::string, Holder> holders_;
};

}  // namespace

void WriteUsageList(JsonWriter& json, PartitionReader& reader, Quota::Kind kind) {
  Usage(reader, kind, "").WriteEach(json.BeginArray());
  json.EndArray();
}

bool WriteUsage(JsonWriter& json, PartitionReader& reader, Quota::Kind kind, const std::string& name) {
  const Usage usage(reader, kind, name);
  usage.WriteEach(json);
  return !usage.empty();
}

}  // namespace berth
