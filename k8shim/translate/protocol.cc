#include "k8shim/translate/protocol.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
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

void WriteSelector(const Selector& selector, v1::LabelSelector& out) {
  for (const Requirement& requirement : selector) WriteRequirement(requirement, *out.add_requirements());
}

void WriteNodeTerm(const NodeTerm& term, v1::NodeTerm& out) {
  for (const Requirement& label : term.labels) WriteRequirement(label, *out.add_labels());
  for (const Requirement& name : term.names) WriteRequirement(name, *out.add_names());
}

void WriteNodeTerms(const std::vector<NodeTerm>& terms, v1::NodeAffinity& out) {
  for (const NodeTerm& term : terms) WriteNodeTerm(term, *out.add_terms());
}

void WritePodTerm(const PodTerm& term, v1::AffinityTerm& out) {
  if (term.labels) WriteSelector(*term.labels, *out.mutable_selector());
  out.mutable_namespaces()->Add(term.namespaces.begin(), term.namespaces.end());
  if (term.namespace_selector) WriteSelector(*term.namespace_selector, *out.mutable_namespace_selector());
  out.set_topology_key(term.topology_key);
}

void WriteSpread(const Spread& spread, v1::Spread& out) {
  if (spread.labels) WriteSelector(*spread.labels, *out.mutable_selector());
  out.set_topology_key(spread.topology_key);
  out.set_max_skew(spread.max_skew);
  out.set_min_domains(spread.min_domains);
  out.set_ignores_node_selection(spread.ignores_node_selection);
  out.set_honours_taints(spread.honours_taints);
  out.set_by_default(spread.by_default);
}

void WriteTokens(const std::vector<Token>& tokens, google::protobuf::RepeatedPtrField<v1::Token>& out) {
  static_assert(static_cast<int>(Token::Use::kExclusiveOnNode) == v1::Token::EXCLUSIVE_ON_NODE &&
                static_cast<int>(Token::Use::kExclusive) == v1::Token::EXCLUSIVE);
  for (const Token& token : absl::MakeSpan(tokens).subspan(0, kMaxTokens)) {
    v1::Token& written = *out.Add();
    written.set_name(token.name);
    written.set_pool(token.pool);
    written.set_use(static_cast<v1::Token::Use>(token.use));
  }
}

void WritePreferences(const Constraints& constraints, v1::Constraints& out) {
  for (const auto& [weight, term] : constraints.preferred_nodes) {
    v1::Preferences::Nodes& written = *out.mutable_preferences()->add_nodes();
    written.set_weight(weight);
    WriteNodeTerm(term, *written.mutable_term());
  }
  for (const auto& [weight, term] : constraints.preferred_neighbours) {
    v1::Preferences::Neighbours& written = *out.mutable_preferences()->add_neighbours();
    written.set_weight(weight);
    WritePodTerm(term, *written.mutable_term());
  }
  for (const Spread& spread : constraints.preferred_spread)
    WriteSpread(spread, *out.mutable_preferences()->add_spread());
}

void WriteConstraints(const Constraints& constraints, v1::Constraints& out) {
  for (const auto& [key, value] : constraints.node_selector) (*out.mutable_node_selector())[key] = value;
  if (constraints.node_affinity) WriteNodeTerms(*constraints.node_affinity, *out.mutable_node_affinity());
  for (const Toleration& toleration : constraints.tolerations) {
    v1::Toleration& written = *out.add_tolerations();
    written.set_key(toleration.key);
    written.set_value(toleration.value);
    written.set_any_value(toleration.any_value);
    written.set_effect(ToEffect(toleration.effect));
  }
  out.set_tolerates_cordon(constraints.tolerates_cordon);
  for (const NodeRequirement& requirement : constraints.node_requirements) {
    v1::NodeRequirement& written = *out.add_node_requirements();
    written.set_subject(requirement.subject);
    WriteNodeTerms(requirement.terms, *written.mutable_nodes());
  }
  for (const PodTerm& term : constraints.affinity) WritePodTerm(term, *out.add_affinity());
  for (const PodTerm& term : constraints.anti_affinity) WritePodTerm(term, *out.add_anti_affinity());
  for (const Spread& spread : constraints.spread) WriteSpread(spread, *out.add_spread());
  for (const Port& port : absl::MakeSpan(constraints.ports).subspan(0, kMaxPorts)) {
    v1::Port& written = *out.add_ports();
    written.set_number(port.number);
    written.set_protocol(port.protocol);
    written.set_address(port.address);
  }
  WriteTokens(constraints.tokens, *out.mutable_tokens());
  WritePreferences(constraints, out);
}

void WriteLabels(const Labels& labels, StringMap& out) {
  for (const auto& [key, value] : labels) {
    if (out.size() == kMaxLabels) break;
    if (key.size() <= kMaxNameBytes && value.size() <= kMaxNameBytes) out[key] = value;
  }
}

template <typename Work>
Work ToWork(const Pod& pod, const Standing& standing, uint64_t shape_id) {
  Work work;
  work.set_id(pod.uid);
  if (pod.membership != nullptr) work.set_application(pod.membership->application);
  work.set_shape_id(shape_id);
  work.set_priority(pod.priority);
  work.set_create_time(pod.create_time);
  work.set_name(pod.name);
  work.set_namespace_(pod.space);
  WriteLabels(*pod.labels, *work.mutable_labels());
  if (pod.never_preempts) work.mutable_preemption()->set_never_preempts(true);
  if (standing.opted_out) work.mutable_preemption()->set_opted_out(true);
  if (standing.originator) work.mutable_preemption()->set_originator(true);
  if (pod.pinned) work.mutable_preemption()->set_pinned(true);
  if (standing.mobile) *work.mutable_mobility() = ToMobility(*pod.mobility);
  if (standing.seat != nullptr) {
    work.set_gang(standing.seat->gang);
    work.set_gang_group(standing.seat->group);
  }
  return work;
}

}  // namespace

v1::Node ToNode(const Node& node, const NodeTokens& tokens) {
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
  for (const auto& [pool, limit] : tokens.limits) (*out.mutable_token_limits())[pool] = limit;
  WriteTokens(tokens.held, *out.mutable_tokens());
  return out;
}

v1::Namespace ToNamespace(const Namespace& space) {
  v1::Namespace out;
  out.set_name(space.name);
  WriteLabels(space.labels, *out.mutable_labels());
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

v1::Mobility ToMobility(const Mobility& mobility) {
  v1::Mobility out;
  if (mobility.ensemble.empty()) {
    out.set_owner(mobility.owner);
    out.set_movable(mobility.movable);
  } else {
    out.set_ensemble(mobility.ensemble);
    out.set_workload(mobility.workload);
    out.set_revision(mobility.revision);
  }
  return out;
}

v1::Ask ToAsk(const Pod& pod, const Standing& standing, uint64_t shape_id) {
  return ToWork<v1::Ask>(pod, standing, shape_id);
}

v1::Allocation ToAllocation(const Pod& pod, const Standing& standing, uint64_t shape_id, const std::string& node) {
  auto allocation = ToWork<v1::Allocation>(pod, standing, shape_id);
  allocation.set_end_time(pod.end_time);
  allocation.set_node(node);
  allocation.set_node_owned(pod.node_owned);
  return allocation;
}

}  // namespace berth::k8shim
