#include "k8shim/migration/decision.h"

#include "absl/strings/str_cat.h"
#include "k8shim/migration/names.h"

namespace berth::k8shim::migration {
namespace {

Method ChooseMethod(bool overlaps, Quality source, Quality wanted) {
  if (!overlaps) return Method::kStateful;
  if (wanted == Quality::kLive && source == Quality::kLive) return Method::kLive;
  // A pod that was not created as live has no secret for a handover.
  return (wanted == Quality::kLive ? source : wanted) == Quality::kStateless ? Method::kStateless : Method::kStateful;
}

void Refuse(Status& status, std::string why) {
  status.phase = Phase::kRefused;
  status.message = std::move(why);
}

void PlanEviction(const Cache& cache, const Pod& source, Status& status) {
  status.method = Method::kEviction;
  status.phase = Phase::kEvicting;
  status.application = source.membership->application;
  status.request = source.shape->request;
  const auto is_bystander = [&](const Pod& pod) {
    return pod.mobility != nullptr && pod.node == status.to && pod.mobility->owner == source.mobility->owner;
  };
  for (const PodPtr& pod : cache.PodsWhere(is_bystander)) status.bystanders.push_back(pod->uid);
}

}  // namespace

std::string FindRequestObjection(const Context& context, const Pod* pod) {
  if (pod == nullptr) return "does not exist, has finished, or is waiting for another scheduler";
  if (!pod->bound()) return "is not on a node yet";
  if (pod->end_time != 0) return "is being deleted";
  if (pod->membership == nullptr) return "was not placed by Berth";
  if (pod->gang_annotations != nullptr) return "belongs to a gang";
  if (pod->mobility == nullptr) {
    return "is pinned by a label, or has no controller that is known to replace it: a ReplicaSet, StatefulSet, "
           "ReplicationController or Job";
  }
  if (!context.cache.IsMobile(*pod)) {
    return "belongs to a Job that would count its eviction as a failure: begin its podFailurePolicy with a rule that "
           "ignores the condition DisruptionTarget";
  }
  const std::optional<Blueprint> blueprint =
      pod->copy == nullptr ? std::nullopt : context.FindBlueprint(*pod->mobility);
  if (!blueprint || blueprint->quality != Quality::kLive || pod->copy->quality != Quality::kLive) return "";
  const std::string objection = FindLiveObjection(*pod, context.storage);
  return objection.empty() ? "" : "cannot be moved live: " + objection;
}

Status PlanMove(const Context& context, const Decision& decision, const Pod& source) {
  Status status{.message = absl::StrCat("Room is reserved on node ", decision.to, ". ", decision.explanation),
                .id = decision.id,
                .reason = decision.reason,
                .explanation = decision.explanation,
                .from = source.node,
                .to = decision.to,
                .source = {source.name, source.uid},
                .mobility = *source.mobility};
  if (source.copy == nullptr) {
    PlanEviction(context.cache, source, status);
    return status;
  }
  const std::optional<Blueprint> blueprint = context.FindBlueprint(*source.mobility);
  if (!blueprint) {
    Refuse(status, "The workload has been removed.");
    return status;
  }
  status.method = ChooseMethod(decision.overlaps, source.copy->quality, blueprint->quality);
  const bool overlaps = status.method != Method::kStateful;
  status.phase = overlaps ? Phase::kStarting : Phase::kEvicting;
  status.target.name = overlaps ? WithSuffix(blueprint->name, decision.id + source.uid) : source.name;
  if (status.method != Method::kLive) return status;
  if (const std::string objection = FindLiveObjection(source, context.storage); !objection.empty()) {
    Refuse(status, absl::StrCat("Pod ", source.name, " cannot be moved live: ", objection, "."));
  }
  return status;
}

}  // namespace berth::k8shim::migration
