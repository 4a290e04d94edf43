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
  node.labels = OneIn(4) ? Labels{{"zone", zone}} : Labels{{"zone", zone}, {"rack", Name("", 12)}};
  while (OneIn(5)) node.taints.push_back(MakeTaint());
  return node;
}

Requirement Generator::MakeRequirement() {
  const auto op = static_cast<Operator>(Below(6));
  if (op == Operator::kIn || op == Operator::kNotIn) return {"zone", op, {Name("z", 2), "z9"}};
  return {"rack", op, {Name("", 12)}};
}

std::shared_ptr<const ShapeSpec> Generator::MakeAnyShape(size_t node_names) {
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
    for (NodeTerm& term : rules.node_affinity.emplace(1 + Below(2))) {
      if (OneIn(3)) term.names.push_back({"", OneIn(4) ? Operator::kNotIn : Operator::kIn, {Name("n", node_names)}});
      for (int i = Below(3); i > 0; --i) term.labels.push_back(MakeRequirement());
    }
  }
  return MakeShape(std::move(request), std::move(rules));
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
