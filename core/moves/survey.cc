#include "core/moves/survey.h"

#include <algorithm>

#include "core/moves/ensemble_changes.h"
#include "core/moves/routes.h"
#include "core/placement/affinity.h"

namespace berth {
namespace {

using solver::kNone;

constexpr uint64_t kEffortPerHost = 60;
constexpr uint64_t kEffortPerOption = 6;

// A value is a score times this, so that what only breaks ties stays below it.
constexpr int64_t kTieBreaks = 1000;
constexpr int64_t kStayingBonus = 900;
constexpr int64_t kReturningBonus = 500;
constexpr int64_t kLastTier = 400;
// More than any score, with its penalty.
constexpr int64_t kOverriding = int64_t{1} << 52;

void AddHost(Solve& solve, const std::string& name) {
  if (!solve.host_of.try_emplace(name, static_cast<int32_t>(solve.hosts.size())).second) return;
  solve.hosts.push_back(name);
  solve.problem.hosts.push_back({std::vector<int64_t>(solve.resources.size()), solve.graph->VertexOf(name)});
}

// In the partition's node order, which thus breaks ties.
void AddNodes(const MoveContext& context, const Ensemble& ensemble, Solve& solve) {
  const State& state = context.books.state;
  Lift lift(context.scene());
  LiftAll(context.books, ensemble, lift);
  std::vector<std::pair<NodeRank, NodeId>> nodes;
  for (const NodeId id : state.nodes) {
    if (state.nodes[id].declared) nodes.emplace_back(RankOf(state, context.scene().finder.order(), id), id);
  }
  std::ranges::sort(nodes, [&](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first < right.first;
    return state.nodes[left.second].name < state.nodes[right.second].name;
  });
  for (const auto& [rank, id] : nodes) {
    const Node& node = state.nodes[id];
    AddHost(solve, node.name);
    for (const Amount& capacity : node.capacity) {
      const auto wanted = std::ranges::find(solve.resources, state.resources[capacity.resource].name);
      if (wanted != solve.resources.end())
        solve.problem.hosts.back().free[wanted - solve.resources.begin()] = Clamp(RoomOn(node, capacity, When::kNow));
    }
  }
  context.effort.Spend(kEffortPerHost * nodes.size());
}

void AddWorkloads(const State& state, const Ensemble& ensemble, const std::vector<Copies>& copies, Solve& solve) {
  std::map<int32_t, std::vector<Sum>> staying;
  for (size_t i = 0; i < copies.size(); ++i) {
    const Workload& workload = ensemble.workloads[i];
    solver::Workload& stated = solve.problem.workloads.emplace_back();
    stated.request.resize(solve.resources.size());
    for (const auto& [name, value] : state.shapes[workload.shape].spec->request)
      stated.request[std::ranges::find(solve.resources, name) - solve.resources.begin()] = value;
    Stance& stance = solve.stances.emplace_back();
    if (copies[i].position.empty()) continue;
    // Even if the node is gone.
    AddHost(solve, copies[i].position);
    stance = {solve.host_of[copies[i].position], !copies[i].is_absent() && !copies[i].is_outdated};
    if (!stance.stays) continue;
    std::vector<Sum>& sums = staying.try_emplace(stance.host, solve.resources.size()).first->second;
    for (size_t r = 0; r < sums.size(); ++r) sums[r] += stated.request[r];
  }
  // What runs on an overfilled node may go on running.
  for (const auto& [host, sums] : staying) {
    std::vector<int64_t>& free = solve.problem.hosts[host].free;
    for (size_t r = 0; r < sums.size(); ++r) {
      if (sums[r] <= free[r]) continue;
      free[r] = Clamp(sums[r]);
      solve.overfilled.insert(host);
    }
  }
}

void AddFlows(const MoveContext& context, const Ensemble& ensemble, Solve& solve) {
  Fabric& fabric = context.moves.fabric;
  if (fabric.networks().empty() || ensemble.flows.empty()) return;
  solver::Problem& problem = solve.problem;
  fabric.Take(ensemble.traffic, -1);
  problem.links = fabric.FreeLinks();
  fabric.Take(ensemble.traffic, 1);
  problem.vertices = static_cast<int32_t>(solve.graph->vertices.size());
  problem.networks = solve.graph->networks;
  for (const Flow& flow : ensemble.flows) {
    problem.flows.push_back({static_cast<int32_t>(flow.spec.source), static_cast<int32_t>(flow.spec.target),
                             flow.spec.bandwidth, flow.spec.max_delay == 0 ? solver::kUnlimited : flow.spec.max_delay,
                             solve.graph->Number(flow.active.route)});
  }
  context.effort.Spend(problem.links.size() + (4 * solve.graph->paths.size()) + (20 * problem.flows.size()));
}

bool SeeksOnlyOutsiders(const State& state, const Ensemble& ensemble, const Shape& variant) {
  return variant.rows && std::ranges::none_of(variant.rows->affinity, [&](TallyId id) {
           return std::ranges::any_of(ensemble.workloads, [&](const Workload& workload) {
             return std::ranges::binary_search(state.identities[workload.identity].selections,
                                               state.census.tallies[id].selection);
           });
         });
}

// While a workload cannot be moved, those that it talks to should not go ahead without it.
int64_t PenaltyFor(const MoveContext& context, Ensemble& ensemble, uint32_t workload) {
  const Nanos retry = ensemble.workloads[workload].retry_at;
  if (retry <= context.books.now || !HasFlows(ensemble, workload)) return ensemble.spec.move_penalty * kTieBreaks;
  SetAlarm(context.moves, ensemble, retry);
  return kOverriding / 2;
}

// Values the hosts that one workload could have if it were alone.
class Appraisal {
 public:
  Appraisal(const MoveContext& context, Ensemble& ensemble, Solve& solve, const Copies& copies, ShapeId variant)
      : context_(context),
        solve_(solve),
        workload_(ensemble.workloads[solve.surveyed]),
        stance_(solve.stances[solve.surveyed]),
        stated_(solve.problem.workloads[solve.surveyed]),
        copies_(copies),
        variant_(variant),
        penalty_(PenaltyFor(context, ensemble, solve.surveyed)),
        checks_affinity_(SeeksOnlyOutsiders(context.books.state, ensemble, context.books.state.shapes[variant])) {}

  void FindOptions(const std::vector<NodeId>& nodes) {
    const State& state = context_.books.state;
    const Shape& shape = state.shapes[variant_];
    const NodeSet eligible = context_.scene().finder.EligibleNodes(state, variant_, context_.effort);
    std::vector<std::pair<int32_t, Tier>> passing;
    std::set<Tier> tiers;
    for (int32_t host = 0; host < std::ssize(nodes); ++host) {
      const NodeId node = nodes[host];
      if (node && eligible.Contains(node) && IsAllowed(host) && HasRoomOn(host) && !CheckRivals(state, shape, node) &&
          !(checks_affinity_ && CheckAffinity(state, shape, node, When::kNow)))
        tiers.insert(passing.emplace_back(host, TierOf(shape.spec->constraints, state.nodes[node].spec)).second);
    }
    const std::vector<Tier> ranks(tiers.begin(), tiers.end());
    for (const auto& [host, tier] : passing)
      stated_.options.push_back({host, ValueOf(host, std::ranges::lower_bound(ranks, tier) - ranks.begin())});
    context_.effort.Spend(nodes.size() + (kEffortPerOption * passing.size()));
    const auto is_offered = [&](int32_t host) {
      return std::ranges::count(stated_.options, host, &solver::Option::host) > 0;
    };
    // Staying against its rules is better than leaving the others without a solution.
    stance_.excused = stance_.stays && IsAllowed(stance_.host) && (IsFixed() || !is_offered(stance_.host));
    if (stance_.excused && !is_offered(stance_.host)) stated_.options.push_back({stance_.host, -kOverriding});
    if (stance_.host != kNone && is_offered(stance_.host)) stated_.current = stance_.host;
  }

 private:
  [[nodiscard]] bool IsFixed() const { return workload_.spec.moving == Moving::kNever && !copies_.is_absent(); }

  [[nodiscard]] bool IsAllowed(int32_t host) const {
    if (IsFixed()) return host == stance_.host;
    const auto request = context_.moves.requests.find(workload_.request);
    if (request == context_.moves.requests.end()) return true;
    return request->second.to.empty() ? host != stance_.host : solve_.hosts[host] == request->second.to;
  }

  [[nodiscard]] bool HasRoomOn(int32_t host) const {
    if (solve_.overfilled.contains(host) && !(stance_.stays && host == stance_.host)) return false;
    return std::ranges::equal(stated_.request, solve_.problem.hosts[host].free, std::less_equal());
  }

  // Whether a new revision has no room there beside the copy that it is to replace.
  [[nodiscard]] bool IsCrowdedBySource(int32_t host) const {
    if (host != stance_.host || !copies_.is_outdated || workload_.spec.moving != Moving::kOverlapping) return false;
    const Scene scene = context_.scene();
    const Task& source = scene.state.tasks[copies_.running];
    Rehearsal rehearsal(scene, {});
    rehearsal.Put({.shape = source.shape, .identity = source.identity}, source.node);
    const std::optional<Refusal> refusal = CheckNode(scene, variant_, source.node);
    return refusal && (refusal->rule == Rule::kNodeResource || refusal->rule == Rule::kPortInUse);
  }

  [[nodiscard]] int64_t ValueOf(int32_t host, int64_t tier) const {
    const std::string& node = solve_.hosts[host];
    const bool is_home = host == stance_.host || (stance_.host == kNone && node == workload_.target);
    if (node == workload_.pinned_to || (is_home && workload_.spec.moving == Moving::kNever)) return kOverriding;
    if (copies_.running && IsCrowdedBySource(host)) return -kOverriding;
    const int64_t value = ScoreOf(workload_.spec, node) * kTieBreaks;
    if (stance_.stays) return is_home ? value + kStayingBonus : value - penalty_ - std::min(tier, kLastTier);
    return value + (is_home ? kReturningBonus : 0) - std::min(tier, kLastTier);
  }

  const MoveContext& context_;
  const Solve& solve_;
  const Workload& workload_;
  Stance& stance_;
  solver::Workload& stated_;
  const Copies& copies_;
  ShapeId variant_;
  int64_t penalty_;
  bool checks_affinity_;
};

// A rule about each other that the running workloads break already is no reason to leave the ensemble unsolved.
void ExcuseMisfits(Solve& solve, Referee& referee) {
  std::vector<int32_t> hosts;
  for (const Stance& stance : solve.stances) hosts.push_back(stance.stays ? stance.host : kNone);
  for (const int32_t misfit : referee.Judge(hosts)) solve.stances[misfit].excused = true;
}

}  // namespace

void BeginSurvey(const MoveContext& context, Ensemble& ensemble, const std::vector<Copies>& copies) {
  const State& state = context.books.state;
  Solve& solve = ensemble.solve.emplace(Solve{.graph = context.moves.fabric.graph()});
  for (const Workload& workload : ensemble.workloads) {
    for (const auto& [name, value] : state.shapes[workload.shape].spec->request) {
      if (std::ranges::count(solve.resources, name) == 0) solve.resources.push_back(name);
    }
  }
  AddNodes(context, ensemble, solve);
  AddWorkloads(state, ensemble, copies, solve);
  AddFlows(context, ensemble, solve);
}

void Survey(const MoveContext& context, Ensemble& ensemble, Referee& referee) {
  Solve& solve = ensemble.solve.value();
  const std::vector<Copies> copies = FindCopies(context, ensemble);
  std::vector<NodeId> nodes(solve.hosts.size());
  for (int32_t host = 0; host < std::ssize(nodes); ++host) nodes[host] = referee.NodeOf(host);
  context.effort.Spend(2 * nodes.size());
  while (solve.surveyed < copies.size()) {
    const size_t i = solve.surveyed;
    Appraisal(context, ensemble, solve, copies[i], referee.place(i).variant).FindOptions(nodes);
    solve.problem.workloads[i].judged = referee.IsJudged(i);
    if (++solve.surveyed < copies.size() && context.effort.Exhausted()) return;
  }
  ExcuseMisfits(solve, referee);
  solve.solver.emplace(std::move(solve.problem));
}

int64_t ScoreOf(const WorkloadSpec& workload, const std::string& node) {
  const auto found = std::ranges::lower_bound(workload.scores, node, {}, &std::pair<std::string, int64_t>::first);
  return found != workload.scores.end() && found->first == node ? found->second : 0;
}

}  // namespace berth
