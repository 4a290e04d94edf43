#include "k8shim/translate/protocol.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "common/quantity.h"

namespace berth::k8shim {
namespace {

using StringMap = google::protobuf::Map<std::string, std::string>;

void WriteResources(const Resources& resources, StringMap& out) {
  for (const bool extended : {false, true}) {
    for (const auto& [name, amount] : resources) {
      if (absl::StrContains(name, '/') == extended && out.size() < kMaxResources)
        out[name] = FormatAmount(name, amount);
    }
  }
}

// Also as a tag, in JSON, unless that is too long for one.
void WriteQuota(const QuotaAmounts& amounts, StringMap& out, const std::string& tag, StringMap& tags) {
  if (amounts.empty()) return;
  JsonWriter json;
  json.BeginObject();
  for (const auto& [name, amount] : amounts) json.Key(name).String(out[name] = FormatAmount(name, amount));
  if (std::string text = json.EndObject().Take(); text.size() <= kMaxNameBytes) tags[tag] = std::move(text);
}

v1::Taint::Effect ToEffect(Effect effect) {
  switch (effect) {
    case Effect::kNoSchedule:
      return v1::Taint::NO_SCHEDULE;
    case Effect::kNoExecute:
      return v1::Taint::NO_EXECUTE;
    case Effect::kPreferNoSchedule:
      return v1::Taint::PREFER_NO_SCHEDULE;
    case Effect::kAny:
      break;
  }
  return v1::Taint::EFFECT_UNSPECIFIED;
}

v1::Requirement::Operator ToOperator(Requirement::Operator op) {
  using enum Requirement::Operator;
  switch (op) {
    case kNotIn:
      return v1::Requirement::NOT_IN;
    case kExists:
      return v1::Requirement::EXISTS;
    case kDoesNotExist:
      return v1::Requirement::DOES_NOT_EXIST;
    case kGreaterThan:
      return v1::Requirement::GREATER_THAN;
    case kLessThan:
      return v1::Requirement::LESS_THAN;
    case kIn:
      break;
  }
  return v1::Requirement::IN;
}

void WriteRequirement(const Requirement& requirement, v1::Requirement& out) {
  out.set_key(requirement.key);
  out.set_operator_(ToOperator(requirement.op));
  out.mutable_values()->Add(requirement.values.begin(), requirement.values.end());
}

void WriteConstraints(const Constraints& constraints, v1::Constraints& out) {
  for (const auto& [key, value] : constraints.node_selector) (*out.mutable_node_selector())[key] = value;
  if (constraints.node_affinity) {
    v1::NodeAffinity& affinity = *out.mutable_node_affinity();
    for (const NodeTerm& term : *constraints.node_affinity) {
      v1::NodeTerm& written = *affinity.add_terms();
      for (const Requirement& label : term.labels) WriteRequirement(label, *written.add_labels());
      for (const Requirement& name : term.names) WriteRequirement(name, *written.add_names());
    }
  }
  for (const Toleration& toleration : constraints.tolerations) {
    v1::Toleration& written = *out.add_tolerations();
    written.set_key(toleration.key);
    written.set_value(toleration.value);
    written.set_any_value(toleration.any_value);
    written.set_effect(ToEffect(toleration.effect));
  }
  out.set_tolerates_cordon(constraints.tolerates_cordon);
}

template <typename Work>
Work ToWork(const Pod& pod, Standing standing, uint64_t shape_id) {
  Work work;
  work.set_id(pod.uid);
  if (pod.membership != nullptr) work.set_application(pod.membership->application);
  work.set_shape_id(shape_id);
  work.set_priority(pod.priority);
  work.set_create_time(pod.create_time);
  work.set_name(pod.name);
  work.set_namespace_(pod.space);
  for (const auto& [key, value] : *pod.labels) {
    if (work.labels().size() == kMaxLabels) break;
    if (key.size() <= kMaxNameBytes && value.size() <= kMaxNameBytes) (*work.mutable_labels())[key] = value;
  }
  if (pod.never_preempts) work.mutable_preemption()->set_never_preempts(true);
  if (standing.opted_out) work.mutable_preemption()->set_opted_out(true);
  if (standing.originator) work.mutable_preemption()->set_originator(true);
  if (pod.pinned) work.mutable_preemption()->set_pinned(true);
  return work;
}

}  // namespace

v1::Node ToNode(const Node& node) {
  v1::Node out;
  out.set_name(node.name);
  WriteResources(node.allocatable, *out.mutable_capacity());
  // Labels and taints go whole, even if the core then rejects the node: without one it could pass a rule wrongly.
  for (const auto& [key, value] : node.labels) (*out.mutable_labels())[key] = value;
  for (const Taint& taint : node.taints) {
    v1::Taint& written = *out.add_taints();
    written.set_key(taint.key);
    written.set_value(taint.value);
    written.set_effect(ToEffect(taint.effect));
  }
  out.set_cordoned(node.cordoned);
  return out;
}

v1::Shape ToShape(const Shape& shape) {
  v1::Shape out;
  WriteResources(shape.request, *out.mutable_resources());
  if (shape.constraints != Constraints()) WriteConstraints(shape.constraints, *out.mutable_constraints());
  return out;
}

v1::Budget ToBudget(const Budget& budget) {
  v1::Budget out;
  out.set_id(budget.id);
  out.set_namespace_(budget.space);
  for (const Requirement& requirement : budget.selector) WriteRequirement(requirement, *out.add_selector());
  out.set_allowed(budget.allowed);
  return out;
}

v1::Application ToApplication(const Membership& membership, const std::string& space, int64_t create_time,
                              const QueueHints* hints) {
  v1::Application out;
  out.set_id(membership.application);
  out.set_namespace_(space);
  out.set_user(membership.user);
  out.mutable_groups()->Add(membership.groups.begin(), membership.groups.end());
  out.set_create_time(create_time);
  // A recorded queue is asked for too, so that a rule can create it again after a restart of the core.
  out.set_queue(membership.queue);
  if (membership.recorded) out.set_recorded_queue(membership.queue);
  if (hints == nullptr) return out;
  StringMap& tags = *out.mutable_tags();
  if (!hints->parent_queue.empty()) tags["namespace.parentqueue"] = hints->parent_queue;
  if (!hints->quota) return out;
  v1::QueueQuota& quota = *out.mutable_queue_quota();
  WriteQuota(hints->quota->max, *quota.mutable_max(), "namespace.resourcequota", tags);
  WriteQuota(hints->quota->guaranteed, *quota.mutable_guaranteed(), "namespace.resourceguaranteed", tags);
  quota.set_max_applications(hints->quota->max_applications);
  if (quota.max_applications() > 0) tags["namespace.resourcemaxapps"] = absl::StrCat(quota.max_applications());
  return out;
}

v1::Ask ToAsk(const Pod& pod, Standing standing, uint64_t shape_id) { return ToWork<v1::Ask>(pod, standing, shape_id); }

v1::Allocation ToAllocation(const Pod& pod, Standing standing, uint64_t shape_id, const std::string& node) {
  auto allocation = ToWork<v1::Allocation>(pod, standing, shape_id);
  allocation.set_end_time(pod.end_time);
  allocation.set_node(node);
  allocation.set_node_owned(pod.node_owned);
  return allocation;
}

}  // namespace berth::k8shim
