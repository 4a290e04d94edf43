#include "core/gang/domains.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerLabel = 8;
constexpr const char* kConfinement = "its gang's domain ";

std::vector<NodeTerm> TermsFor(const DomainSpec& spec, const std::string& domain) {
  std::vector<NodeTerm> terms;
  NodeTerm lacks_earlier_keys;
  for (const std::string& key : spec.keys) {
    terms.emplace_back(lacks_earlier_keys).labels.push_back({key, Operator::kIn, {domain}});
    lacks_earlier_keys.labels.push_back({key, Operator::kDoesNotExist});
  }
  if (spec.includes_unlabelled && domain.empty()) terms.push_back(std::move(lacks_earlier_keys));
  return terms;
}

}  // namespace

std::optional<absl::string_view> FirstLabel(const NodeSpec& node, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (const auto value = node.labels.Find(key)) return value;
  }
  return std::nullopt;
}

std::optional<absl::string_view> DomainOf(const DomainSpec& spec, const NodeSpec& node) {
  const auto value = FirstLabel(node, spec.keys);
  return value || !spec.includes_unlabelled ? value : "";
}

std::vector<Domain> FindDomains(const Scene& scene, const DomainSpec& spec, const Lineup& lineup) {
  const State& state = scene.state;
  std::vector<Domain> domains;
  absl::flat_hash_map<absl::string_view, uint32_t> positions;
  Column<NodeId, std::optional<uint32_t>> position_of;
  for (const NodeId id : state.nodes) {
    const auto name = state.nodes[id].declared ? DomainOf(spec, state.nodes[id].spec) : std::nullopt;
    if (!name) continue;
    const auto [entry, added] = positions.try_emplace(*name, domains.size());
    if (added) domains.push_back({std::string(*name)});
    domains[entry->second].nodes.Insert(id);
    position_of[id] = entry->second;
  }
  scene.effort.Spend(kEffortPerLabel * state.nodes.size());
  if (!lineup.kinds().empty()) {
    const ShapeId variant =
        std::ranges::max_element(lineup.kinds(), {}, [](const Kind& kind) { return kind.places.size(); })->variant;
    scene.finder.ForEachWithRoom(state, variant, scene.effort, [&](NodeId node) {
      if (position_of[node])
        domains[*position_of[node]].room += CountRoom(state.nodes[node], state.shapes[variant].request);
    });
  }
  std::ranges::sort(domains, {}, [](const Domain& domain) { return std::tie(domain.room, domain.name); });
  return domains;
}

NodeSet NodesOfDomain(const Scene& scene, const Gang& gang) {
  const State& state = scene.state;
  NodeSet nodes;
  for (const NodeId id : state.nodes) {
    if (state.nodes[id].declared && DomainOf(gang.spec.domain, state.nodes[id].spec) == gang.domain) nodes.Insert(id);
  }
  scene.effort.Spend(kEffortPerLabel * state.nodes.size());
  return nodes;
}

std::shared_ptr<const ShapeSpec> Confined(const Gang* gang, const std::shared_ptr<const ShapeSpec>& shape) {
  const bool confines =
      gang != nullptr && gang->domain && !gang->spec.domain.preferred && !gang->spec.domain.surplus_may_leave;
  const auto is_confinement = [](const NodeRequirement& each) { return absl::StartsWith(each.subject, kConfinement); };
  if (!confines && std::ranges::none_of(shape->constraints.node_requirements, is_confinement)) return shape;
  Constraints constraints = shape->constraints;
  std::erase_if(constraints.node_requirements, is_confinement);
  if (confines) {
    const DomainSpec& spec = gang->spec.domain;
    constraints.node_requirements.push_back(
        {absl::StrCat(kConfinement, spec.keys.front(), "=", *gang->domain), TermsFor(spec, *gang->domain)});
  }
  return MakeShape(shape->request, std::move(constraints), shape->relations);
}

}  // namespace berth
