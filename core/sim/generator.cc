#include "core/sim/generator.h"

#include <array>

namespace berth::sim {
namespace {

// With the usual three, more than the index has lanes for.
constexpr size_t kDevices = 8;

}  // namespace

Taint Generator::MakeTaint() { return {Name("taint", 2), Name("v", 2), static_cast<TaintEffect>(Below(3))}; }

NodeSpec Generator::MakeNode(std::string name) {
  NodeSpec node{.name = std::move(name), .capacity = {{"cpu", 1000 * (1 + Below(8))}}, .cordoned = OneIn(10)};
  if (OneIn(2)) node.capacity.emplace_back(Name("device", kDevices), 1 + Below(3));
  // Sizes that differ by less than a float can tell.
  if (!OneIn(10)) node.capacity.emplace_back("memory", (int64_t{1 + Below(4)} << 32) - Below(2));
  node.capacity.emplace_back("pods", 2 + Below(6));
  const std::string zone = Name("z", 3);
  node.labels = OneIn(4) ? Labels{{"zone", zone}, {"host", node.name}}
                         : Labels{{"zone", zone}, {"host", node.name}, {"rack", Name("", 12)}};
  if (OneIn(2)) node.token_limits = {{"disks", Below(4)}};
  if (OneIn(6)) node.tokens = {{.pool = "disks", .name = Name("disk", 6)}};
  while (OneIn(5)) node.taints.push_back(MakeTaint());
  return node;
}

Requirement Generator::MakeRequirement() {
  const auto op = static_cast<Operator>(Below(6));
  if (op == Operator::kIn || op == Operator::kNotIn) return {"zone", op, {Name("z", 2), "z9"}};
  return {"rack", op, {Name("", 12)}};
}

NodeTerm Generator::MakeNodeTerm(size_t node_names) {
  NodeTerm term;
  if (OneIn(3)) term.names.push_back({"", OneIn(4) ? Operator::kNotIn : Operator::kIn, {Name("n", node_names)}});
  for (int i = Below(3); i > 0; --i) term.labels.push_back(MakeRequirement());
  return term;
}

AffinityTerm Generator::MakeAffinityTerm() {
  static constexpr std::array kKeys = {"host", "host", "zone", "rack"};
  AffinityTerm term{.topology_key = Pick(kKeys)};
  if (OneIn(20)) return term;
  std::vector<Requirement>& labels = term.tasks.labels.emplace();
  if (!OneIn(10)) labels.push_back({"role", OneIn(6) ? Operator::kNotIn : Operator::kIn, {Name("r", 4)}});
  if (OneIn(5)) term.tasks.scopes = {Name("s", 2)};
  if (OneIn(4)) term.tasks.scope_labels = {{"team", OneIn(3) ? Operator::kNotIn : Operator::kIn, {Name("t", 2)}}};
  return term;
}

Spread Generator::MakeSpread() {
  Spread spread{MakeAffinityTerm(), 1U + Below(2), OneIn(4) ? Below(5) : 0U, OneIn(3), OneIn(3), OneIn(3)};
  spread.term.tasks = {spread.term.tasks.labels};
  return spread;
}

TokenSpec Generator::MakeToken() {
  return {.pool = OneIn(4) ? "" : "disks",
          .name = Name("disk", 6),
          .use = static_cast<TokenSpec::Use>(OneIn(3) ? Below(3) : 0)};
}

Relations Generator::MakeRelations() {
  Relations relations;
  while (OneIn(5)) relations.affinity.push_back(MakeAffinityTerm());
  while (OneIn(4)) relations.anti_affinity.push_back(MakeAffinityTerm());
  while (OneIn(4)) relations.spread.push_back(MakeSpread());
  while (OneIn(4)) relations.tokens.push_back(MakeToken());
  while (OneIn(6)) {
    const std::string address = OneIn(2) ? "" : Name("10.0.0.", 2);
    AddPort(80 + Below(2), "TCP", address, relations.tokens);
  }
  while (OneIn(4)) relations.preferred_neighbours.push_back({OneIn(2) ? 1 + Below(3) : -2, MakeAffinityTerm()});
  while (OneIn(4)) relations.preferred_spread.push_back(MakeSpread());
  return relations;
}

std::shared_ptr<const ShapeSpec> Generator::MakeAnyShape(size_t node_names, bool with_relations) {
  NamedAmounts request = {{"cpu", 500 * Below(8)}, {"memory", int64_t{Below(3)} << 31}, {"pods", 1}};
  if (OneIn(5)) request.emplace_back(Name("device", kDevices), 1);
  Constraints rules{.tolerates_cordon = OneIn(8)};
  if (OneIn(4)) rules.node_selector = OneIn(2) ? Labels{{"zone", Name("z", 3)}} : Labels{{"rack", Name("", 12)}};
  while (OneIn(3)) {
    const Taint taint = MakeTaint();
    rules.tolerations.push_back(
        {OneIn(5) ? "" : taint.key, taint.value, OneIn(2), OneIn(2) ? std::optional(taint.effect) : std::nullopt});
  }
  if (OneIn(3)) {
    for (NodeTerm& term : rules.node_affinity.emplace(1 + Below(2))) term = MakeNodeTerm(node_names);
  }
  if (OneIn(10))
    rules.node_requirements.push_back({Name("claim", 2), {MakeNodeTerm(node_names), MakeNodeTerm(node_names)}});
  while (OneIn(4)) rules.preferred_nodes.push_back({1 + Below(3), MakeNodeTerm(node_names)});
  return MakeShape(std::move(request), std::move(rules), with_relations ? MakeRelations() : Relations());
}

NamedAmounts Generator::MakeAmounts(int most_cpus) {
  NamedAmounts amounts = {{"cpu", 1000 * (1 + Below(most_cpus))}};
  if (OneIn(3)) amounts.emplace_back("memory", int64_t{1 + Below(most_cpus)} << 30);
  return amounts;
}

QueueConfig Generator::MakeQueue(std::string name, std::vector<QueueConfig> children) {
  QueueConfig queue{.name = std::move(name), .parent = !children.empty(), .children = std::move(children)};
  queue.settings.policy = {.fair_applications = OneIn(3),
                           .priority_first = !OneIn(4),
                           .priority_fence = OneIn(8),
                           .priority_offset = OneIn(4) ? Below(3) - 1 : 0,
                           .preemption = static_cast<QueuePolicy::Preemption>(OneIn(4) ? Below(3) : 0),
                           .priority_preemption = OneIn(2),
                           .preemption_delay = (1 + Below(3)) * kSecond};
  for (const char* user : {"u0", "*"}) {
    if (OneIn(10)) queue.limits.push_back({.users = {user}, .max = MakeAmounts(20), .max_applications = Below(4) + 0U});
  }
  for (const char* group : {"g0", "*"}) {
    if (OneIn(10))
      queue.limits.push_back({.groups = {group}, .max = MakeAmounts(30), .max_applications = Below(4) + 0U});
  }
  if (queue.name == "root") return queue;
  if (OneIn(2)) queue.settings.guaranteed = MakeAmounts(12);
  if (OneIn(4)) queue.settings.max = MakeAmounts(25);
  if (OneIn(6)) queue.settings.max_applications = 1 + Below(3);
  return queue;
}

std::shared_ptr<const PartitionConfig> Generator::MakeConfig() {
  PartitionConfig config{.root = MakeQueue("root", {MakeQueue("a", {MakeQueue("x"), MakeQueue("y")}),
                                                    MakeQueue("b", {MakeQueue("z")}), MakeQueue("c")}),
                         .rules = {PlacementRule{}},
                         .bin_pack = OneIn(2),
                         .preemption_enabled = !OneIn(4)};
  config.root.submit_acl.everyone = true;
  return std::make_shared<const PartitionConfig>(std::move(config));
}

ApplicationSpec Generator::MakeApplication(std::string id, Nanos create_time) {
  static constexpr std::array kLeaves = {"root.a.x", "root.a.y", "root.b.z", "root.c"};
  return {.id = std::move(id),
          .user = Name("u", 3),
          .create_time = create_time,
          .queue = OneIn(10) ? "root.missing" : Pick(kLeaves),
          .groups = {Name("g", 2)}};
}

}  // namespace berth::sim
