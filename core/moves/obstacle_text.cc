#include "core/moves/obstacle_text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "common/quantity.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

using enum solver::Obstacle::Kind;

std::string FormatDelay(Nanos delay) { return absl::FormatDuration(absl::Nanoseconds(delay)); }

std::string FormatBandwidth(int64_t bits) {
  auto value = static_cast<double>(bits);
  absl::string_view prefix;
  for (const absl::string_view larger : {"k", "M", "G", "T"}) {
    if (value < 1000) break;
    value /= 1000;
    prefix = larger;
  }
  return absl::StrFormat("%.12g %sbit/s", value, prefix);
}

std::string DescribeFlow(const Solve& solve, const solver::Obstacle& obstacle, const Ensemble& ensemble) {
  const FlowSpec& flow = ensemble.flows[obstacle.flow].spec;
  const std::string subject = absl::StrCat("Channel ", flow.name, " from ", ensemble.workloads[flow.source].spec.name,
                                           " to ", ensemble.workloads[flow.target].spec.name);
  if (obstacle.kind == kNoRoute)
    return absl::StrCat(subject, " has no route between nodes that its workloads can have.");
  if (obstacle.kind == kDelay) {
    return absl::StrCat(subject, " allows a delay of ", FormatDelay(obstacle.needed), ", and the fastest route takes ",
                        FormatDelay(obstacle.available), ".");
  }
  return absl::StrCat(
      subject, " needs ", FormatBandwidth(obstacle.needed), ", and at most ", FormatBandwidth(obstacle.available),
      " is left", obstacle.link == solver::kNone ? "" : " on link " + solve.graph->names[obstacle.link].second, ".");
}

// The one node that it may have, if there is only one.
std::string OnlyNodeOf(const MoveContext& context, const Solve& solve, const Workload& workload, const Stance& stance) {
  if (workload.spec.moving == Moving::kNever && stance.host != solver::kNone) return solve.hosts[stance.host];
  const auto request = context.moves.requests.find(workload.request);
  return request == context.moves.requests.end() ? "" : request->second.to;
}

}  // namespace

void ExplainObstacle(const MoveContext& context, const Ensemble& ensemble, Referee& referee, EnsemblePlan& verdict) {
  const Solve& solve = ensemble.solve.value();
  const solver::Obstacle& obstacle = solve.solver.value().solution().obstacle;
  if (obstacle.kind >= kNoRoute) {
    verdict.flow = ensemble.flows[obstacle.flow].spec.name;
    verdict.message = DescribeFlow(solve, obstacle, ensemble);
    return;
  }
  const Scene scene = context.scene();
  const Workload& workload = ensemble.workloads[obstacle.workload];
  const ShapeId variant = referee.place(obstacle.workload).variant;
  verdict.workload = workload.spec.name;
  std::string why = " has no other node to go to.";
  if (obstacle.kind == kRoom) {
    const std::string& resource = solve.resources[obstacle.resource];
    why = absl::StrCat(" does not fit beside the others: it needs ", FormatAmount(resource, obstacle.needed), " ",
                       resource, ", and at most ", FormatAmount(resource, obstacle.available), " is left.");
  } else if (obstacle.kind == kJudge) {
    referee.Judge(obstacle.hosts);
    if (const std::optional<Refusal>& objection = referee.objection()) verdict.refusals = {*objection};
    verdict.message = absl::StrCat("Workload ", verdict.workload, " does not fit beside the others.");
    for (const Refusal& refusal : verdict.refusals)
      absl::StrAppend(&verdict.message, " ", DescribeNodeRefusal(refusal.nearest_node, refusal));
    return;
  } else if (const std::string node = OnlyNodeOf(context, solve, workload, solve.stances[obstacle.workload]);
             !node.empty()) {
    const std::optional<Refusal> refusal = CheckNode(scene, variant, FindDeclared(scene.state, node));
    verdict.message = absl::StrCat("Workload ", verdict.workload, " cannot run on ", node, ".");
    if (!refusal) return;
    verdict.refusals = {*refusal};
    return absl::StrAppend(&verdict.message, " ", DescribeNodeRefusal(node, *refusal));
  } else {
    verdict.refusals = scene.finder.Explain(scene.state, variant, scene.effort);
    if (!verdict.refusals.empty()) why = " fits nowhere.";
  }
  verdict.message = absl::StrCat("Workload ", verdict.workload, why);
  if (!verdict.refusals.empty()) absl::StrAppend(&verdict.message, " ", DescribeRefusals(verdict.refusals));
}

std::string FormatScore(int64_t millionths) {
  return absl::StrFormat("%.15g", static_cast<double>(millionths) / kWholeScore);
}

}  // namespace berth
