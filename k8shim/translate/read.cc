#include "k8shim/translate/read.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "k8shim/translate/condition.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/membership.h"
#include "k8shim/translate/mobility.h"
#include "k8shim/translate/placeholder.h"
#include "k8shim/translate/pod_rules.h"
#include "k8shim/translate/pod_volumes.h"
#include "k8shim/translate/request.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

// The DaemonSet controller names the node in every term.
bool IsPinned(Json metadata, Json spec) {
  const auto is_daemon_set = [](Json owner) { return owner["kind"].Text() == "DaemonSet"; };
  if (std::ranges::none_of(metadata["ownerReferences"].Items(), is_daemon_set)) return false;
  std::string node;
  for (const NodeTerm& term : ReadNodeRules(spec).node_affinity.value_or(std::vector<NodeTerm>())) {
    const auto named = std::ranges::find(term.names, Requirement::Operator::kIn, &Requirement::op);
    if (named == term.names.end() || (!node.empty() && node != named->values.front())) return false;
    node = named->values.front();
  }
  return !node.empty();
}

void ReadPreemptionTerms(Json metadata, Json spec, Pod& pod) {
  pod.never_preempts = spec["preemptionPolicy"].Text() == "Never";
  pod.pinned = IsPinned(metadata, spec);
  pod.consent = ReadConsent(metadata);
  const absl::string_view priority_class = spec["priorityClassName"].Text();
  if (pod.consent == Consent::kUnstated && !priority_class.empty()) {
    pod.priority_class = std::make_shared<std::string>(priority_class);
  }
}

Labels ReadGuards(Json annotations) {
  Labels guards;
  for (const auto& [key, value] : annotations.Members()) {
    if (key == kGuardRecord || absl::c_linear_search(kScaleDownGuards, key)) guards.emplace_back(key, value.Text());
  }
  std::ranges::sort(guards);
  return guards;
}

std::shared_ptr<const Condition> ReadCondition(Json metadata, Json status) {
  for (const Json condition : status["conditions"].Items()) {
    if (condition["type"].Text() == "PodScheduled" && condition["status"].Text() == "False") {
      uint64_t cause = 0;
      if (!absl::SimpleHexAtoi(metadata["annotations"][kCauseAnnotation].Text(), &cause)) cause = 0;
      return std::make_shared<Condition>(Condition{condition["reason"].String(), condition["message"].String(), cause});
    }
  }
  return nullptr;
}

std::shared_ptr<const Condition> FindObstacle(Json spec, const Pod& pod, const Request& request,
                                              const Constraints& rules, const std::string& problem) {
  if (IsPlaceholder(pod))
    return MakeCondition(kReasonWaiting, "Berth needs no placeholder pods, and deletes this one.");
  if (!request.problem.empty()) return MakeCondition(kReasonRejected, request.problem);
  if (request.resources.size() > kMaxResources) {
    return MakeCondition(kReasonRejected, absl::StrCat("The pod requests ", request.resources.size(),
                                                       " kinds of resource; the most is ", kMaxResources, "."));
  }
  if (rules.ports.size() > kMaxPorts) {
    return MakeCondition(kReasonRejected,
                         absl::StrCat("The pod has ", rules.ports.size(), " host ports; the most is ", kMaxPorts, "."));
  }
  // A claim takes up to two tokens.
  if (const size_t tokens = rules.tokens.size() + 2 * pod.claims.size(); tokens > kMaxTokens) {
    return MakeCondition(kReasonRejected,
                         absl::StrCat("The pod's volumes may need ", tokens, " tokens; the most is ", kMaxTokens, "."));
  }
  if (!problem.empty()) return MakeCondition(kReasonRejected, problem);
  const auto devices = spec["resourceClaims"].Items();
  if (devices.empty()) return nullptr;
  return MakeCondition(kReasonUnsupported,
                       absl::StrCat("Berth does not allocate devices, which this pod's resource claim \"",
                                    devices.front()["name"].Text(), "\" needs."));
}

// The core must not reject what runs, so a pod with rules that it might is not moved.
Constraints ReadLastingRules(Json metadata, Json spec, Pod& pod) {
  if (pod.mobility != nullptr) {
    std::string problem;
    Constraints rules = ReadRulesOfWaitingPod(metadata, spec, *pod.labels, problem);
    if (problem.empty() && AreWithinLimits(rules)) return rules;
    if (pod.copy == nullptr) pod.mobility = nullptr;
  }
  return pod.gang_annotations == nullptr ? ReadRulesOfBoundPod(spec) : ReadRulesOfBoundMember(spec);
}

Json FindReadyCondition(Json status) {
  for (const Json condition : status["conditions"].Items()) {
    if (condition["type"].Text() == "Ready") return condition;
  }
  return {};
}

}  // namespace

int64_t ReadTime(Json text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text.Text(), &time, nullptr)) return 0;
  return std::max<int64_t>(absl::ToUnixNanos(time), 0);
}

std::optional<Pod> ReadPod(Json object, const std::vector<std::string>& scheduler_names) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  const absl::string_view phase = object["status"]["phase"].Text();
  if (phase == "Succeeded" || phase == "Failed") return std::nullopt;
  const bool ours = absl::c_linear_search(scheduler_names, spec["schedulerName"].Text());
  const absl::string_view node = spec["nodeName"].Text();
  if (node.empty() && (!ours || metadata["deletionTimestamp"].present() || !spec["schedulingGates"].Items().empty())) {
    return std::nullopt;
  }

  Pod pod{.uid = metadata["uid"].String(),
          .space = metadata["namespace"].String(),
          .name = metadata["name"].String(),
          .node = std::string(node),
          .create_time = ReadTime(metadata["creationTimestamp"]),
          .priority = static_cast<int32_t>(spec["priority"].Int()),
          .labels = std::make_shared<Labels>(ReadLabels(metadata["labels"]))};
  if (pod.uid.empty() || pod.name.empty()) return std::nullopt;
  Request request = EffectiveRequest(object);
  Shape shape;
  std::string problem;
  pod.node_owned = pod.bound() && metadata["annotations"]["kubernetes.io/config.mirror"].present();
  if (ours && !pod.node_owned) {
    ReadMobility(object, pod);
    if (pod.copy == nullptr) ReadGangMarks(object, pod);
    if (pod.gang_annotations != nullptr) pod.mobility = nullptr;
    // It names no user, and must not pass for the application's first pod, in whose second it was made.
    if (IsPlaceholder(pod) && pod.create_time < INT64_MAX) ++pod.create_time;
    pod.membership =
        std::make_shared<Membership>(ReadMembership(metadata, pod.bound(), ReadGangApplication(pod), problem));
    ReadPreemptionTerms(metadata, spec, pod);
  }
  if (pod.bound()) {
    if (const Json end = metadata["deletionTimestamp"]; end.present())
      pod.end_time = std::max<int64_t>(ReadTime(end), 1);
    shape.constraints = ReadLastingRules(metadata, spec, pod);
  } else {
    shape.constraints = ReadRulesOfWaitingPod(metadata, spec, *pod.labels, problem);
    pod.nominated_node = object["status"]["nominatedNodeName"].String();
    pod.resource_version = metadata["resourceVersion"].String();
    pod.condition = ReadCondition(metadata, object["status"]);
  }
  ReadPodVolumes(spec, pod, shape.constraints.tokens);
  if (!pod.bound()) pod.obstacle = FindObstacle(spec, pod, request, shape.constraints, problem);
  shape.request = std::move(request.resources);
  pod.shape = std::make_shared<Shape>(std::move(shape));
  return pod;
}

Node ReadNode(Json object) {
  const Json metadata = object["metadata"];
  const Json ready = FindReadyCondition(object["status"]);
  return {.uid = metadata["uid"].String(),
          .name = metadata["name"].String(),
          .allocatable = ReadCapacity(object["status"]["allocatable"]),
          .labels = ReadLabels(metadata["labels"]),
          .taints = ReadTaints(object["spec"]),
          .cordoned = object["spec"]["unschedulable"].Bool(),
          .ready = !ready.present() || ready["status"].Text() == "True",
          .ready_change_time = ReadTime(ready["lastTransitionTime"]),
          .guards = ReadGuards(metadata["annotations"])};
}

std::optional<Budget> ReadBudget(Json object) {
  const Json metadata = object["metadata"];
  const Json selector = object["spec"]["selector"];
  if (!selector.present()) return std::nullopt;
  const bool current = object["status"]["observedGeneration"].Int() >= metadata["generation"].Int();
  const int64_t allowed = current ? object["status"]["disruptionsAllowed"].Int() : 0;
  return Budget{.id = BudgetId(metadata),
                .space = metadata["namespace"].String(),
                .selector = ReadLabelSelector(selector),
                .allowed = static_cast<uint32_t>(std::clamp<int64_t>(allowed, 0, UINT32_MAX)),
                .resource_version = metadata["resourceVersion"].String()};
}

std::string BudgetId(Json metadata) { return absl::StrCat(metadata["namespace"].Text(), "/", metadata["name"].Text()); }

std::optional<std::string> ReadOptedOutClass(Json object) {
  if (ReadConsent(object["metadata"]) != Consent::kWithheld) return std::nullopt;
  return object["metadata"]["name"].String();
}

std::optional<ConfigMap> ReadConfigMap(Json object) {
  std::string name = object["metadata"]["name"].String();
  if (name != kLastAcceptedConfigMap && !absl::c_linear_search(kConfigMaps, name)) return std::nullopt;
  return ConfigMap{.name = std::move(name),
                   .uid = object["metadata"]["uid"].String(),
                   .data = ReadLabels(object["data"]),
                   .binary_data = ReadLabels(object["binaryData"])};
}

}  // namespace berth::k8shim
