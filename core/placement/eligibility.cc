#include "core/placement/eligibility.h"

#include "core/placement/node_selection.h"
#include "core/placement/taints.h"

namespace berth {
namespace {

constexpr size_t kKeptWithoutUsers = 64;
constexpr uint64_t kEffortPerNode = 4;

void Judge(const Constraints& constraints, NodeId node, const NodeSpec& spec, Eligible& eligible) {
  if (std::optional<Refusal> refusal = CheckFixedRules(constraints, spec)) {
    ++eligible.refused[{refusal->rule, std::move(refusal->subject)}];
  } else {
    eligible.nodes.Insert(node);
    eligible.tiers[TierOf(constraints, spec)].Insert(node);
  }
}

}  // namespace

std::optional<Refusal> CheckFixedRules(const Constraints& constraints, const NodeSpec& node) {
  // Selection comes first, so that the later refusals speak only of nodes that the ask wants.
  for (const auto check : {CheckNodeAffinity, CheckNodeSelector, CheckCordon, CheckTaints, CheckNodeRequirements}) {
    if (std::optional<Refusal> refusal = check(constraints, node)) return refusal;
  }
  return std::nullopt;
}

Eligible FindEligible(const State& state, const Constraints& constraints, Effort& effort) {
  Eligible eligible;
  uint32_t judged = 0;
  const auto judge = [&](NodeId node) {
    if (!node || !state.nodes[node].declared) return;
    Judge(constraints, node, state.nodes[node].spec, eligible);
    ++judged;
  };
  // Each pod of a daemon set names its own node; testing all nodes for each would be quadratic.
  if (const auto names = NamedNodes(constraints)) {
    for (const std::string& name : *names) judge(state.nodes.Find(name));
    if (judged < state.declared_nodes) eligible.refused[{Rule::kNodeAffinity, ""}] += state.declared_nodes - judged;
  } else {
    for (const NodeId node : state.nodes) judge(node);
  }
  effort.Spend(judged * kEffortPerNode);
  return eligible;
}

const Eligible& Eligibility::Of(const State& state, ShapeId shape, Effort& effort) {
  if (const EntryId cached = entry_of_[shape]) return entries_[cached].eligible;
  const std::shared_ptr<const ShapeSpec>& spec = state.shapes[shape].spec;
  const auto [id, added] = entries_.FindOrAdd(spec->constraints_key);
  Entry& entry = entries_[id];
  entry_of_[shape] = id;
  ++entry.users;
  if (added) {
    entry.spec = spec;
    entry.eligible = FindEligible(state, spec->constraints, effort);
    ++entry.users;
    newest_.push_back(id);
    if (newest_.size() > kKeptWithoutUsers) {
      Release(newest_.front());
      newest_.pop_front();
    }
  }
  return entry.eligible;
}

const Eligible* Eligibility::Peek(const State& state, ShapeId shape) const {
  const EntryId id = entry_of_[shape] ? entry_of_[shape] : entries_.Find(state.shapes[shape].spec->constraints_key);
  return id ? &entries_[id].eligible : nullptr;
}

void Eligibility::Forget(ShapeId shape) {
  if (const EntryId id = std::exchange(entry_of_[shape], {})) Release(id);
}

void Eligibility::Release(EntryId id) {
  if (--entries_[id].users == 0) entries_.Remove(id);
}

void Eligibility::AddNode(NodeId node, const NodeSpec& spec) {
  for (const EntryId id : entries_) Judge(entries_[id].spec->constraints, node, spec, entries_[id].eligible);
}

void Eligibility::RemoveNode(NodeId node, const NodeSpec& spec) {
  for (const EntryId id : entries_) {
    Eligible& eligible = entries_[id].eligible;
    if (eligible.nodes.Contains(node)) {
      eligible.nodes.Erase(node);
      const auto tier = eligible.tiers.find(TierOf(entries_[id].spec->constraints, spec));
      tier->second.Erase(node);
      if (tier->second.empty()) eligible.tiers.erase(tier);
    } else if (std::optional<Refusal> refusal = CheckFixedRules(entries_[id].spec->constraints, spec)) {
      const auto count = eligible.refused.find({refusal->rule, std::move(refusal->subject)});
      if (--count->second == 0) eligible.refused.erase(count);
    }
  }
}

}  // namespace berth
