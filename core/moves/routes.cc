#include "core/moves/routes.h"

#include <algorithm>

namespace berth {
namespace {

using Flows = std::vector<Flow>;

Traffic TrafficOf(const Flows& flows) {
  const auto sum = [&](Grant Flow::* which) {
    Traffic traffic;
    for (const Flow& flow : flows) {
      const Grant& grant = flow.*which;
      for (const std::string& link : grant.route.links) traffic[{grant.route.network, link}] += grant.bandwidth;
    }
    return traffic;
  };
  Traffic traffic = sum(&Flow::active);
  for (const auto& [link, bandwidth] : sum(&Flow::planned)) traffic[link] = std::max(traffic[link], bandwidth);
  return traffic;
}

// Whether the flows take more of some link than the ensemble holds, and than is left.
bool Oversell(Fabric& fabric, const Ensemble& ensemble, const Flows& flows) {
  Traffic more = TrafficOf(flows);
  for (const auto& [link, bandwidth] : ensemble.traffic) more[link] -= bandwidth;
  fabric.Take(more, 1);
  const bool oversell = std::ranges::any_of(more, [&](const auto& each) {
    return each.second > 0 && fabric.IsOversold({each.first.first, {each.first.second}});
  });
  fabric.Take(more, -1);
  return oversell;
}

std::vector<std::string> FindEnds(const Ensemble& ensemble, const std::vector<Copies>& copies) {
  std::vector<std::string> ends(copies.size());
  for (size_t i = 0; i < ends.size(); ++i)
    ends[i] = copies[i].end().empty() ? ensemble.workloads[i].target : copies[i].end();
  return ends;
}

Flows Switched(const Fabric& fabric, Flows flows, const std::vector<std::string>& ends) {
  for (Flow& flow : flows) {
    const std::string& from = ends[flow.spec.source];
    const std::string& to = ends[flow.spec.target];
    if (fabric.Measure(flow.planned.route, from, to)) {
      flow.active = flow.planned;
    } else if (!from.empty() && !to.empty() && !fabric.Measure(flow.active.route, from, to)) {
      flow.active = {};
    }
  }
  return flows;
}

}  // namespace

void TakeBandwidth(Fabric& fabric, Ensemble& ensemble) {
  fabric.Take(ensemble.traffic, -1);
  fabric.Take(ensemble.traffic = TrafficOf(ensemble.flows), 1);
}

bool Serves(const Fabric& fabric, const FlowSpec& flow, const Grant& grant, const std::string& from,
            const std::string& to) {
  const std::optional<Nanos> delay = fabric.Measure(grant.route, from, to);
  if (!delay || (flow.max_delay != 0 && *delay > flow.max_delay)) return false;
  return grant.route.links.empty() || flow.bandwidth == 0 ||
         (grant.bandwidth >= flow.bandwidth && !fabric.IsOversold(grant.route));
}

void SwitchRoutes(Fabric& fabric, Ensemble& ensemble, const std::vector<Copies>& copies) {
  const std::vector<std::string> ends = FindEnds(ensemble, copies);
  Flows flows = Switched(fabric, ensemble.flows, ends);
  if (Oversell(fabric, ensemble, flows)) {
    // Only what frees bandwidth changes. The rest follows when there is room for all of it.
    for (size_t i = 0; i < flows.size(); ++i) {
      const Grant& old = ensemble.flows[i].active;
      const bool still_leads =
          fabric.Measure(old.route, ends[flows[i].spec.source], ends[flows[i].spec.target]).has_value();
      if (!flows[i].active.route.links.empty()) flows[i].active = still_leads ? old : Grant{};
    }
  }
  ensemble.flows = std::move(flows);
  TakeBandwidth(fabric, ensemble);
}

bool LacksBandwidthToMove(Fabric& fabric, const Ensemble& ensemble, const std::vector<Copies>& copies,
                          uint32_t workload) {
  if (fabric.networks().empty() || !HasFlows(ensemble, workload)) return false;
  std::vector<std::string> ends = FindEnds(ensemble, copies);
  ends[workload] = ensemble.workloads[workload].target;
  return Oversell(fabric, ensemble, Switched(fabric, ensemble.flows, ends));
}

bool AwaitsBandwidth(const MoveState& moves, const Ensemble& ensemble) {
  const auto is_short = [&](const Flow& flow) { return moves.fabric.IsOversold(flow.active.route); };
  const auto is_leaving = [&](const Flow& flow) { return flow.active.route != flow.planned.route && is_short(flow); };
  return std::ranges::any_of(ensemble.flows, is_short) && std::ranges::any_of(moves.moves, [&](const auto& each) {
           const auto other = moves.ensembles.find(each.second.about.ensemble);
           return other != moves.ensembles.end() && &other->second != &ensemble &&
                  std::ranges::any_of(other->second.flows, is_leaving);
         });
}

bool HasFlows(const Ensemble& ensemble, uint32_t workload) {
  return std::ranges::any_of(
      ensemble.flows, [&](const Flow& flow) { return flow.spec.source == workload || flow.spec.target == workload; });
}

}  // namespace berth
