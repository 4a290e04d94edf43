#include "k8shim/gangs/pod_group.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/json_writer.h"
#include "k8shim/client/api_time.h"
#include "k8shim/gangs/amounts.h"
#include "k8shim/gangs/gang.h"
#include "k8shim/gangs/settings.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

std::string GroupVersionPath(PodGroupKind kind) {
  return kind == PodGroupKind::kVolcano ? ApiPath({"apis", "scheduling.volcano.sh", "v1beta1"})
                                        : ApiPath({"apis", "scheduling.x-k8s.io", "v1alpha1"});
}

absl::StatusOr<uint32_t> ReadCount(Json count, absl::string_view field) {
  if (count.Int() < 0) return absl::InvalidArgumentError(absl::StrCat(field, " must not be negative"));
  if (absl::Status size = CheckGangSize(field, count.Int()); !size.ok()) return size;
  return static_cast<uint32_t>(count.Int());
}

absl::Status ReadMinimums(Json spec, PodGroup& group) {
  const absl::StatusOr<uint32_t> members = ReadCount(spec["minMember"], "spec.minMember");
  if (!members.ok()) return members.status();
  uint64_t of_tasks = 0;
  for (const auto& [task, json] : spec["minTaskMember"].Members()) {
    const absl::StatusOr<uint32_t> min = ReadCount(json, absl::StrCat("spec.minTaskMember of ", Quoted(task)));
    if (!min.ok()) return min.status();
    if (*min > 0 && !task.empty()) of_tasks += group.min_of_task[std::string(task)] = *min;
  }
  if (*members == 0) {
    if (absl::Status size = CheckGangSize("spec.minTaskMember", of_tasks); !size.ok()) return size;
    group.min_members = std::max<uint32_t>(of_tasks, 1);
  } else {
    group.min_members = *members;
  }
  // As in Volcano, whose controller lists every task even when the job may start with fewer pods.
  if (of_tasks > group.min_members) group.min_of_task.clear();
  if (group.min_of_task.size() < kMaxGangGroups) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("spec.minTaskMember may name ", kMaxGangGroups - 1, " tasks at most"));
}

// Volcano's controller writes the keys of a ResourceQuota beside the resources.
absl::Status ReadMinResources(Json map, GangSpec& spec) {
  const absl::StatusOr<QuotaAmounts> stated = ReadStatedAmounts(map, "spec.minResources");
  if (!stated.ok()) return stated.status();
  QuotaAmounts amounts;
  for (const auto& [name, amount] : *stated) {
    if (name == "pods" || absl::StartsWith(name, "count/") || absl::StartsWith(name, "limits.")) continue;
    amounts.emplace(absl::StripPrefix(name, "requests."), amount);
  }
  spec.min_resources = ToResources(amounts);
  return absl::OkStatus();
}

absl::Status CheckSupported(Json spec) {
  const Json topology = spec["networkTopology"];
  if (topology.present() && topology["mode"].Text() != "soft") {
    return absl::InvalidArgumentError("spec.networkTopology is not supported; use berth.dev/gang-required-domain");
  }
  if (!spec["subGroupPolicy"].Items().empty()) {
    return absl::InvalidArgumentError("spec.subGroupPolicy is not supported; use spec.minTaskMember");
  }
  return absl::OkStatus();
}

}  // namespace

PodGroup ReadPodGroup(Json object) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  PodGroup group{.space = metadata["namespace"].String(),
                 .name = metadata["name"].String(),
                 .uid = metadata["uid"].String(),
                 .status = ReadPodGroupStatus(object["status"])};
  // The API server fills in "default" when the author has named none.
  if (spec["queue"].Text() != "default") group.spec.queue = spec["queue"].String();
  const Labels annotations = ReadLabels(metadata["annotations"]);
  group.problem = ReadMinimums(spec, group);
  group.problem.Update(ReadMinResources(spec["minResources"], group.spec));
  group.problem.Update(CheckSupported(spec));
  group.problem.Update(ApplySettings([&](absl::string_view key) { return FindLabel(annotations, key); }, group.spec));
  if (group.spec.queue.size() > kMaxQueueBytes)
    group.problem.Update(absl::InvalidArgumentError("spec.queue is too long"));
  return group;
}

PodGroupStatus ReadPodGroupStatus(Json status) {
  PodGroupStatus read{.phase = status["phase"].String(),
                      .running = status["running"].Int(),
                      .succeeded = status["succeeded"].Int(),
                      .failed = status["failed"].Int()};
  for (const Json condition : status["conditions"].Items()) {
    if (condition["status"].Text() != "True") continue;
    read.condition = condition["type"].String();
    read.reason = condition["reason"].String();
  }
  return read;
}

std::string PodGroupsPath(PodGroupKind kind) { return GroupVersionPath(kind) + ApiPath({"podgroups"}); }

ApiRequest StatusRequest(PodGroupKind kind, const PodGroup& group, const PodGroupStatus& status,
                         const std::string& message, absl::Time now, bool subresource) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(group.uid).EndObject();
  json.Key("status").BeginObject().Key("phase").String(status.phase).Key("running").Int(status.running);
  json.Key("succeeded").Int(status.succeeded).Key("failed").Int(status.failed);
  if (status.condition != group.status.condition || status.reason != group.status.reason) {
    json.Key("conditions").BeginArray();
    if (!status.condition.empty()) {
      json.BeginObject().Key("type").String(status.condition).Key("status").String("True");
      json.Key("reason").String(status.reason).Key("message").String(message);
      json.Key("lastTransitionTime").String(ApiTime(now));
      json.EndObject();
    }
    json.EndArray();
  }
  return {.verb = Verb::kMergePatch,
          .path = absl::StrCat(GroupVersionPath(kind), ApiPath({"namespaces", group.space, "podgroups", group.name}),
                               subresource ? "/status" : ""),
          .body = json.EndObject().EndObject().Take()};
}

}  // namespace berth::k8shim
