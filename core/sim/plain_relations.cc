#include "core/sim/plain_relations.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace berth::sim {
namespace {

using Use = TokenSpec::Use;

bool AreNear(const NodeSpec* left, const NodeSpec& right, const std::string& key) {
  return left != nullptr && right.labels.Find(key) && left->labels.Find(key) == right.labels.Find(key);
}

bool AreSame(const TokenSpec& left, const TokenSpec& right) {
  return left.is_port == right.is_port && left.name == right.name && left.pool == right.pool;
}

}  // namespace

Neighbours::Neighbours(const World& world, const TaskSpec& ask, When when)
    : world_(world), ask_(ask), rules_(ask.shape->relations), when_(when) {
  for (const auto& [id, work] : world.tasks) {
    const std::string& name = work.spec.node.empty() ? work.spec.reserved_node : work.spec.node;
    if (name.empty() || (when == When::kEventually && work.leaving_until > world.now)) continue;
    others_.push_back(
        {&work.spec, world.nodes.contains(name) ? &world.nodes.at(name) : nullptr, work.spec.node.empty()});
  }
}

bool Neighbours::Selects(const AffinityTerm& term, const TaskSpec& owner, const TaskSpec& task) const {
  const TaskSelector& selector = term.tasks;
  if (!selector.labels || !AllHold(*selector.labels, task.labels)) return false;
  if (selector.scopes.empty() && !selector.scope_labels) return task.scope == owner.scope;
  const Labels scope_labels = world_.scopes.contains(task.scope) ? world_.scopes.at(task.scope) : Labels();
  return std::ranges::count(selector.scopes, task.scope) > 0 ||
         (selector.scope_labels && AllHold(*selector.scope_labels, scope_labels));
}

std::optional<Cause> Neighbours::ObstacleAnywhere() const {
  for (const TokenSpec& wanted : rules_.tokens) {
    std::vector<TokenSpec> all;
    for (const Other& other : others_) std::ranges::copy(other.task->shape->relations.tokens, std::back_inserter(all));
    for (const auto& [name, node] : world_.nodes) std::ranges::copy(node.tokens, std::back_inserter(all));
    for (const TokenSpec& held : all) {
      if (AreSame(held, wanted) && std::max(held.use, wanted.use) == Use::kExclusive)
        return Cause{Rule::kTokenInUse, wanted.name};
    }
  }
  return std::nullopt;
}

std::optional<Cause> Neighbours::TokenObstacle(const NodeSpec& node) const {
  for (const TokenSpec& wanted : rules_.tokens) {
    const auto conflicts = [&](const TokenSpec& held) {
      return AreSame(held, wanted) && (held.use != Use::kShared || wanted.use != Use::kShared);
    };
    bool conflict = std::ranges::any_of(node.tokens, conflicts);
    for (const Other& other : others_) {
      conflict |= other.node == &node && std::ranges::any_of(other.task->shape->relations.tokens, conflicts);
    }
    if (conflict) return Cause{wanted.is_port ? Rule::kPortInUse : Rule::kTokenInUse, wanted.name};
  }
  return std::nullopt;
}

std::optional<Cause> Neighbours::LimitObstacle(const NodeSpec& node) const {
  for (const auto& [pool, limit] : node.token_limits) {
    const auto names = [&, &name = pool](const std::vector<TokenSpec>& tokens, std::set<std::string>& into) {
      for (const TokenSpec& token : tokens) {
        if (token.pool == name) into.insert(token.name);
      }
    };
    std::set<std::string> held;
    std::set<std::string> reserved;
    std::set<std::string> added;
    names(node.tokens, held);
    names(rules_.tokens, added);
    for (const Other& other : others_) {
      if (other.node == &node) names(other.task->shape->relations.tokens, other.reserved ? reserved : held);
    }
    std::erase_if(added, [&](const std::string& name) { return held.contains(name); });
    held.merge(reserved);
    if (!added.empty() && std::cmp_greater(held.size() + added.size(), limit)) return Cause{Rule::kTokenLimit, pool};
  }
  return std::nullopt;
}

int64_t Neighbours::Skew(const Spread& spread, const std::vector<Spread>& together, const NodeSpec& node) const {
  const std::string& key = spread.term.topology_key;
  const Constraints& own = ask_.shape->constraints;
  std::map<absl::string_view, int64_t> running;
  int64_t here = 0;
  for (const auto& [name, each] : world_.nodes) {
    const auto has_key = [&, &labels = each.labels](const Spread& it) { return labels.Find(it.term.topology_key); };
    if (!std::ranges::all_of(together, [&](const Spread& it) { return has_key(it).has_value(); })) continue;
    if (!spread.ignores_node_selection && SelectionObstacle(own, each)) continue;
    if (spread.honours_taints && TaintObstacle(own, each)) continue;
    int64_t& count = running[each.labels.Find(key).value_or("")];
    for (const Other& other : others_) {
      if (other.node != &each || other.task->end_time != 0 || !Selects(spread.term, ask_, *other.task)) continue;
      if (!other.reserved) ++count;
      if (AreNear(&each, node, key)) ++here;
    }
  }
  return running.size() < spread.min_domains ? here : here - std::ranges::min(std::views::values(running));
}

std::optional<Cause> Neighbours::SpreadObstacle(const NodeSpec& node) const {
  for (const Spread& spread : rules_.spread) {
    if (!node.labels.Find(spread.term.topology_key)) return Cause{Rule::kTopologyKeyMissing, spread.term.topology_key};
  }
  for (const Spread& spread : rules_.spread) {
    if (Skew(spread, rules_.spread, node) + (Selects(spread.term, ask_, ask_) ? 1 : 0) > spread.max_skew) {
      return Cause{Rule::kSpread, spread.term.topology_key};
    }
  }
  return std::nullopt;
}

std::optional<Cause> Neighbours::AffinityObstacle(const NodeSpec& node) const {
  const auto matches_all = [&](const TaskSpec& task) {
    return std::ranges::all_of(rules_.affinity, [&](const AffinityTerm& term) { return Selects(term, ask_, task); });
  };
  bool first = matches_all(ask_);
  for (const AffinityTerm& term : rules_.affinity) {
    for (const Other& other : others_) {
      if (other.node != nullptr && other.node->labels.Find(term.topology_key) && matches_all(*other.task))
        first = false;
    }
  }
  for (const AffinityTerm& term : rules_.affinity) {
    if (!node.labels.Find(term.topology_key)) return Cause{Rule::kTopologyKeyMissing, term.topology_key};
    const auto satisfies = [&](const Other& other) {
      return !other.reserved && AreNear(other.node, node, term.topology_key) && matches_all(*other.task);
    };
    if (!first && std::ranges::none_of(others_, satisfies)) return Cause{Rule::kAffinity, term.topology_key};
  }
  return std::nullopt;
}

std::optional<Cause> Neighbours::AntiAffinityObstacle(const NodeSpec& node) const {
  for (const AffinityTerm& term : rules_.anti_affinity) {
    for (const Other& other : others_) {
      if (AreNear(other.node, node, term.topology_key) && Selects(term, ask_, *other.task)) {
        return Cause{Rule::kAntiAffinity, term.topology_key};
      }
    }
  }
  std::set<std::string> keys;
  for (const Other& other : others_) {
    for (const AffinityTerm& term : other.task->shape->relations.anti_affinity) {
      if (AreNear(other.node, node, term.topology_key) && Selects(term, *other.task, ask_))
        keys.insert(term.topology_key);
    }
  }
  return keys.empty() ? std::nullopt : std::optional(Cause{Rule::kOthersAntiAffinity, *keys.begin()});
}

std::optional<Cause> Neighbours::ReservationObstacle(const NodeSpec& node) const {
  const auto text = [](const Spread& spread) { return KeyOf(Relations{.spread = {{spread.term, spread.max_skew}}}); };
  std::set<std::string> keys;
  for (const Other& other : others_) {
    for (const Spread& spread : other.task->shape->relations.spread) {
      const std::string& key = spread.term.topology_key;
      if (!other.reserved || !AreNear(other.node, node, key) || !Selects(spread.term, *other.task, ask_)) continue;
      if (std::ranges::count(rules_.spread, text(spread), text) == 0) keys.insert(key);
    }
  }
  return keys.empty() ? std::nullopt : std::optional(Cause{Rule::kOthersSpread, *keys.begin()});
}

std::optional<Cause> Neighbours::FirstObstacle(const NodeSpec& node) const {
  if (auto cause = ObstacleAnywhere()) return cause;
  for (const auto rule :
       {&Neighbours::TokenObstacle, &Neighbours::LimitObstacle, &Neighbours::SpreadObstacle,
        &Neighbours::AffinityObstacle, &Neighbours::AntiAffinityObstacle, &Neighbours::ReservationObstacle}) {
    if (auto cause = (this->*rule)(node)) return cause;
  }
  return when_ == When::kNow ? std::nullopt : Neighbours(world_, ask_, When::kNow).AffinityObstacle(node);
}

std::tuple<int64_t, int64_t> Neighbours::Penalty(const NodeSpec& node, bool packs) const {
  int64_t neighbours = 0;
  for (const PreferredNeighbours& preferred : rules_.preferred_neighbours) {
    const std::string& key = preferred.term.topology_key;
    bool anywhere = false;
    bool here = false;
    for (const Other& other : others_) {
      if (other.reserved || other.node == nullptr || !Selects(preferred.term, ask_, *other.task)) continue;
      anywhere |= other.node->labels.Find(key).has_value();
      here |= AreNear(other.node, node, key);
    }
    if (preferred.weight > 0 && anywhere && !here) neighbours += preferred.weight;
    const Spread apart{.term = preferred.term, .ignores_node_selection = true};
    if (preferred.weight < 0 && node.labels.Find(key)) neighbours -= preferred.weight * Skew(apart, {apart}, node);
  }
  int64_t excess = 0;
  for (const Spread& spread : rules_.preferred_spread) {
    if (spread.by_default && packs) continue;
    if (node.labels.Find(spread.term.topology_key)) {
      excess += std::max<int64_t>(
          0, Skew(spread, {spread}, node) + (Selects(spread.term, ask_, ask_) ? 1 : 0) - spread.max_skew);
    } else if (!spread.by_default) {
      excess += 1'000'000;
    }
  }
  return {neighbours, excess};
}

}  // namespace berth::sim
