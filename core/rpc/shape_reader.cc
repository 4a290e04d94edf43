#include "core/rpc/shape_reader.h"

#include <algorithm>

namespace berth {
namespace {

constexpr int kMaxWeight = 100;
constexpr uint32_t kMaxPort = 65535;

class ShapeReader {
 public:
  explicit ShapeReader(ItemReader& reader) : reader_(reader) {}

  Constraints ReadConstraints(const v1::Constraints& from) {
    return {.node_selector = reader_.ReadLabels("node_selector", from.node_selector()),
            .node_affinity =
                from.has_node_affinity() ? std::optional(Read("node_affinity", from.node_affinity())) : std::nullopt,
            .tolerations = ReadAll<Toleration>("tolerations", from.tolerations(), kMaxEntries),
            .tolerates_cordon = from.tolerates_cordon(),
            .node_requirements = ReadAll<NodeRequirement>("node_requirements", from.node_requirements()),
            .preferred_nodes = ReadAll<PreferredNodes>("preferences.nodes", from.preferences().nodes())};
  }

  Relations ReadRelations(const v1::Constraints& from) {
    Relations relations{
        .affinity = ReadAll<AffinityTerm>("affinity", from.affinity()),
        .anti_affinity = ReadAll<AffinityTerm>("anti_affinity", from.anti_affinity()),
        .spread = ReadAll<Spread>("spread", from.spread()),
        .tokens = reader_.ReadTokens(from.tokens()),
        .preferred_neighbours = ReadAll<PreferredNeighbours>("preferences.neighbours", from.preferences().neighbours()),
        .preferred_spread = ReadAll<Spread>("preferences.spread", from.preferences().spread())};
    if (!reader_.AtMost("ports", from.ports_size(), kMaxEntries, "entries")) return relations;
    for (const v1::Port& port : from.ports()) {
      reader_.Require(port.number() >= 1 && port.number() <= kMaxPort, "ports.number", "must be from 1 to 65535");
      AddPort(port.number(), port.protocol().empty() ? "TCP" : reader_.Text("ports.protocol", port.protocol()),
              port.address() == "0.0.0.0" ? "" : reader_.Text("ports.address", port.address()), relations.tokens);
    }
    return relations;
  }

 private:
  template <typename Item, typename Message>
  std::vector<Item> ReadAll(absl::string_view field, const google::protobuf::RepeatedPtrField<Message>& messages,
                            size_t limit = kMaxRules) {
    std::vector<Item> items;
    reader_.AtMost(field, messages.size(), limit, "entries");
    for (const Message& message : messages) {
      if (reader_.ok()) items.push_back(Read(field, message));
    }
    return items;
  }

  Toleration Read(absl::string_view /*field*/, const v1::Toleration& from) {
    return {reader_.Text("tolerations.key", from.key()), reader_.Text("tolerations.value", from.value()),
            from.any_value(), reader_.ReadEffect("tolerations.effect", from.effect())};
  }

  NodeTerm Read(absl::string_view field, const v1::NodeTerm& from) {
    return {reader_.ReadRequirements(field, from.labels()), reader_.ReadRequirements(field, from.names())};
  }

  std::vector<NodeTerm> Read(absl::string_view field, const v1::NodeAffinity& from) {
    reader_.CountParts(field, from.terms_size());
    return ReadAll<NodeTerm>(field, from.terms(), kMaxConstraintParts);
  }

  NodeRequirement Read(absl::string_view field, const v1::NodeRequirement& from) {
    return {reader_.Name("node_requirements.subject", from.subject()), Read(field, from.nodes())};
  }

  PreferredNodes Read(absl::string_view field, const v1::Preferences::Nodes& from) {
    reader_.Require(from.weight() >= 1 && from.weight() <= kMaxWeight, field, "a weight must be from 1 to 100");
    return {from.weight(), Read(field, from.term())};
  }

  PreferredNeighbours Read(absl::string_view field, const v1::Preferences::Neighbours& from) {
    reader_.Require(from.weight() != 0 && from.weight() >= -kMaxWeight && from.weight() <= kMaxWeight, field,
                    "a weight must be from -100 to 100, and not 0");
    return {from.weight(), Read(field, from.term())};
  }

  template <typename Message>
  AffinityTerm ReadSelectorAndKey(absl::string_view field, const Message& from) {
    reader_.Require(!from.topology_key().empty(), field, "topology_key must not be empty");
    AffinityTerm term{.topology_key = reader_.Text(field, from.topology_key())};
    if (from.has_selector()) term.tasks.labels = reader_.ReadRequirements(field, from.selector().requirements());
    return term;
  }

  AffinityTerm Read(absl::string_view field, const v1::AffinityTerm& from) {
    AffinityTerm term = ReadSelectorAndKey(field, from);
    if (from.has_namespace_selector()) {
      term.tasks.scope_labels = reader_.ReadRequirements(field, from.namespace_selector().requirements());
    }
    if (!reader_.CountParts(field, from.namespaces_size())) return term;
    for (const std::string& name : from.namespaces()) term.tasks.scopes.push_back(reader_.Scope(name));
    std::ranges::sort(term.tasks.scopes);
    return term;
  }

  Spread Read(absl::string_view field, const v1::Spread& from) {
    return {ReadSelectorAndKey(field, from), std::max(from.max_skew(), 1U), from.min_domains(),
            from.ignores_node_selection(),   from.honours_taints(),         from.by_default()};
  }

  ItemReader& reader_;
};

}  // namespace

std::shared_ptr<const ShapeSpec> ReadShape(ItemReader& reader, const ItemReader::TextMap& resources,
                                           const v1::Constraints& constraints) {
  ShapeReader rules(reader);
  NamedAmounts request = reader.ReadRequest(resources);
  Constraints fixed = rules.ReadConstraints(constraints);
  return MakeShape(std::move(request), std::move(fixed), rules.ReadRelations(constraints));
}

}  // namespace berth
