#include "k8shim/swm/assignment_plan.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/client/api_time.h"
#include "k8shim/swm/names.h"
#include "k8shim/swm/status.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::swm {
namespace {

// These keep the object well within what etcd stores.
constexpr size_t kMaxShownScores = 4000;
constexpr size_t kMaxKeptSpecBytes = size_t{512} << 10;
constexpr int kCreatePod = 0;

int64_t RequestOf(const Workload& workload, absl::string_view resource) {
  for (const auto& [name, amount] : workload.shaped->shape->request) {
    if (name == resource) return amount;
  }
  return 0;
}

JsonWriter& WriteIdentity(const Workload& workload, const std::string& prefix, JsonWriter& json) {
  json.Key(prefix + "application").String(workload.member->application->name);
  return json.Key(prefix + "workload").String(workload.spec->basename);
}

void WriteApplications(const Scene& scene, JsonWriter& json) {
  json.BeginArray();
  for (const Member& member : scene.members) {
    if (member.specs->accepted == nullptr) continue;
    json.BeginObject().Key("id").String(member.application->name).Key("workloads").BeginArray();
    for (const Workload& workload : scene.workloads) {
      if (workload.member != &member) continue;
      json.BeginObject().Key("id").String(workload.spec->basename);
      json.Key("CPU").Int(RequestOf(workload, "cpu")).Key("memory").Int(RequestOf(workload, "memory"));
      json.Key("fixed").Bool(workload.blueprint().quality == Quality::kNever).EndObject();
    }
    json.EndArray().EndObject();
  }
  json.EndArray();
}

void WriteChannels(const Scene& scene, JsonWriter& json) {
  json.BeginArray();
  for (const Channel& channel : scene.channels) {
    const ChannelSpec& spec = *channel.spec;
    json.BeginObject().Key("id").String(channel.name).Key("qos").Int(spec.assured ? 1 : 0);
    WriteIdentity(*channel.source, "source_", json);
    WriteIdentity(*channel.target, "target_", json).Key("target_port").Int(spec.port);
    json.Key("bandwidth").Int(spec.bandwidth).Key("latency").Int(spec.max_delay);
    json.Key("frame_size").Int(spec.frame_size).Key("send_interval").Int(spec.send_interval).EndObject();
  }
  json.EndArray();
}

void WriteScores(const Scene& scene, Scores WorkloadSpec::* scores, JsonWriter& json) {
  size_t count = 0;
  for (const Workload& workload : scene.workloads) count += (workload.spec->*scores).size();
  json.BeginObject().Key("workloads").BeginArray();
  for (const Workload& workload : scene.workloads) {
    if (count > kMaxShownScores || (workload.spec->*scores).empty()) continue;
    WriteIdentity(workload, "", json.BeginObject()).Key("nodes").BeginArray();
    for (const auto& [node, value] : workload.spec->*scores) {
      json.BeginObject().Key("node").String(node).Key("value").Double(value).EndObject();
    }
    json.EndArray().EndObject();
  }
  json.EndArray().EndObject();
}

void WriteAcceptedSpecs(const Scene& scene, JsonWriter& json) {
  size_t room = kMaxKeptSpecBytes;
  json.BeginArray();
  for (const Member& member : scene.members) {
    const SpecPtr& spec = member.specs->accepted;
    if (spec == nullptr || spec->text.size() > room) continue;
    room -= spec->text.size();
    json.BeginObject().Key("spec").String(spec->text).Key("uid").String(member.application->uid).EndObject();
  }
  json.EndArray();
}

std::string Body(const Scene& scene, const LastPods& last_pods) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("annotations").BeginObject();
  json.Key(kEnsembleAnnotation).String(scene.ensemble).Key(kLastPodsAnnotation).String(ToText(last_pods)).EndObject();
  // It must last as long as anything runs, even if the group does not.
  json.Key("ownerReferences").BeginArray();
  if (scene.group != nullptr) json.Raw(OwnerReference(kGroupKind, *scene.group));
  for (const Member& member : scene.members) {
    if (member.specs->accepted != nullptr) json.Raw(OwnerReference(kApplicationKind, *member.application, false));
  }
  WriteAcceptedSpecs(scene, json.EndArray().EndObject().Key("spec").BeginObject().Key("acceptedSpecs"));
  WriteApplications(scene, json.Key("qoSModel").BeginObject().Key("app_group").BeginObject().Key("applications"));
  WriteChannels(scene, json.Key("channels"));
  WriteScores(scene, &WorkloadSpec::costs, json.EndObject().Key("costs"));
  WriteScores(scene, &WorkloadSpec::recommendations, json.Key("recommendations"));
  return json.EndObject().EndObject().EndObject().Take();
}

// Writes a status against the stored one, from which it knows where things were before.
class StatusWriter {
 public:
  StatusWriter(const Scene& scene, const Networks& networks, Json stored)
      : scene_(scene), networks_(networks), stored_(stored) {
    for (const Json it : stored["reply"]["assignment"]["workloads"].Items()) {
      before_[WorkloadName(it["application"].Text(), it["workload"].Text())] = it;
    }
    for (const Json it : stored["reply"]["assignment"]["channels"].Items()) before_[it["channel"].String()] = it;
  }

  std::string Write() {
    const Progress progress = ProgressOf(scene_);
    json_.BeginObject().Key("phase");
    json_.String(progress == Progress::kAtRest ? "Idle" : progress == Progress::kPlacing ? "Placing" : "Scheduling");
    if (scene_.solved()) {
      WriteReply();
      WriteActions();
      WriteClusterNames();
      WriteHashes();
    }
    return json_.EndObject().Take();
  }

 private:
  [[nodiscard]] Json Before(const std::string& key) const {
    const auto it = before_.find(key);
    return it == before_.end() ? Json() : it->second;
  }

  [[nodiscard]] std::string PathName(const Channel& channel) const {
    return ShortId(networks_.PathIdOf(channel.plan.route), scene_.space);
  }

  void WriteReply() {
    const Plan* plan = scene_.plan;
    json_.Key("reply").BeginObject().Key("feasible").Bool(!scene_.infeasible());
    json_.Key("exact").Bool(plan == nullptr || plan->exact).Key("score").Double(plan == nullptr ? 0 : plan->score);
    json_.Key("messages").String(Message()).Key("errors").BeginArray();
    if (scene_.infeasible()) {
      json_.BeginObject().Key("kind").String(plan->exact ? "Infeasible" : "NoneFound");
      json_.Key("details").String(DescribeInfeasibility(scene_)).EndObject();
    }
    json_.EndArray().Key("assignment").BeginObject().Key("workloads").BeginArray();
    for (const Workload& workload : scene_.workloads) {
      if (!workload.plan.node.empty()) WriteAssignment(workload);
    }
    json_.EndArray().Key("channels").BeginArray();
    for (const Channel& channel : scene_.channels) {
      if (channel.plan.served && !channel.done()) WriteAssignment(channel);
    }
    json_.EndArray().EndObject().EndObject();
  }

  [[nodiscard]] std::string Message() const {
    if (scene_.plan == nullptr) return "There is nothing to place.";
    if (scene_.infeasible()) return DescribeInfeasibility(scene_);
    return absl::StrCat(scene_.plan->exact ? "The solution is exact."
                                           : "The solution is the best that was found within the solver's budget.",
                        scene_.plan->message.empty() ? "" : " ", scene_.plan->message);
  }

  void WriteAssignment(const Workload& workload) {
    const Plan::Workload& plan = workload.plan;
    const Json before = Before(workload.blueprint().workload);
    std::string old_node = before[before["node"].Text() == plan.node ? "oldNode" : "node"].String();
    if (!plan.current_node.empty() && plan.current_node != plan.node) old_node = plan.current_node;
    WriteIdentity(workload, "", json_.BeginObject()).Key("node").String(plan.node);
    json_.Key("oldNode").String(old_node).EndObject();
    absl::StrAppend(&assignment_, plan.node, "\n");
  }

  void WriteAssignment(const Channel& channel) {
    const std::string path = PathName(channel);
    const Json before = Before(channel.name);
    const bool same = before["path"].Text() == path;
    json_.BeginObject().Key("channel").String(channel.name).Key("network").String(channel.plan.route.network);
    json_.Key("path").String(path).Key("oldNetwork").String(before[same ? "oldNetwork" : "network"].Text());
    json_.Key("oldPath").String(before[same ? "oldPath" : "path"].Text());
    json_.Key("source").String(channel.source->node()).Key("target").String(channel.target->node()).EndObject();
    absl::StrAppend(&assignment_, path, "\n");
  }

  void WriteActions() {
    json_.Key("actions").BeginArray();
    for (const Workload& workload : scene_.workloads) {
      if (workload.plan.node.empty()) continue;
      json_.BeginObject().Key("action").Int(kCreatePod).Key("object").String(workload.blueprint().name);
      json_.Key("param").String(workload.plan.node).EndObject();
    }
    json_.EndArray().Key("actionInfo").BeginArray();
    for (const Workload& workload : scene_.workloads) {
      if (workload.plan.node.empty()) continue;
      json_.BeginObject().Key("done").Bool(workload.active != nullptr && workload.active->node == workload.plan.node);
      json_.Key("error").String(workload.trouble ? workload.trouble->text : "").EndObject();
    }
    json_.EndArray();
  }

  void WriteClusterNames() {
    std::map<std::string, std::pair<std::string, std::string>> names;
    for (const Workload& workload : scene_.workloads) {
      const OwnedPod* pod = workload.active;
      if (pod != nullptr && !pod->node.empty()) names[workload.blueprint().workload] = {pod->name, pod->node};
    }
    for (const Channel& channel : scene_.channels) {
      if (std::string path = PathName(channel); !path.empty() && !channel.done()) {
        names[channel.name] = {channel.name, std::move(path)};
      }
    }
    json_.Key("clusterNames").BeginObject();
    for (const auto& [key, name] : names) {
      json_.Key(key).BeginObject().Key("location").String(name.second).Key("name").String(name.first).EndObject();
    }
    for (const auto& [key, value] : stored_["clusterNames"].Members()) {
      if (!names.contains(std::string(key))) json_.Key(key).Null();
    }
    json_.EndObject();
  }

  // Solving the same again with the same result, as after a restart, is no news.
  void WriteHashes() {
    const std::string model = Digest(scene_.version + assignment_);
    json_.Key("solveHash").String(scene_.version).Key("modelHash").String(model);
    if (stored_["modelHash"].Text() != model && scene_.plan != nullptr) {
      json_.Key("solverCalled").String(ApiTime(absl::FromUnixNanos(scene_.plan->solve_time)));
    }
  }

  const Scene& scene_;
  const Networks& networks_;
  const Json stored_;
  std::map<std::string, Json> before_;
  std::string assignment_;
  JsonWriter json_;
};

}  // namespace

std::string PlanName(const Scene& scene) {
  const std::string name = scene.name + (scene.grouped ? "-assignment-plan" : "-application-plan");
  return IsObjectName(name) ? name : ToName(name);
}

Legacy ReadLegacy(const Object& plan) {
  Legacy legacy{.solved_version = JsonDocument(plan.status).root()["solveHash"].String()};
  const JsonDocument body(plan.body);
  for (const Json it : body.root()["spec"]["acceptedSpecs"].Items()) {
    legacy.accepted_specs[it["uid"].String()] = it["spec"].String();
  }
  return legacy;
}

LastPods ReadLastPodsOf(const Object& plan) {
  return ReadLastPods(JsonDocument(plan.body).root()["metadata"]["annotations"][kLastPodsAnnotation].Text());
}

void ShowPlan(const Scene& scene, const LastPods& last_pods, const Networks& networks, const Object* stored,
              Orders& orders) {
  orders.Align(kPlanKind, scene.space, PlanName(scene), stored, Body(scene, last_pods));
  if (stored == nullptr || (scene.awaits_first_plan() && !stored->status.empty())) return;
  const JsonDocument status(stored->status);
  orders.AlignStatus(kPlanKind, *stored, StatusWriter(scene, networks, status.root()).Write());
}

}  // namespace berth::k8shim::swm
