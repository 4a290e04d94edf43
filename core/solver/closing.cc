#include "core/solver/closing.h"

#include "core/solver/opening.h"

namespace berth::solver {
namespace {

constexpr int32_t kWidth = 4;

bool Strayed(const Workspace& space, int32_t flow, Effort& effort) {
  effort.Spend(1);
  return space.layout.now().routes[flow] != space.instance->flow(flow).current &&
         CurrentRouteJoins(*space.instance, space.layout, flow, effort);
}

}  // namespace

void Closing::Start(const Assignment& feasible, int64_t allowance, Workspace& space, Effort& effort) {
  result_ = feasible;
  allowance_ = allowance;
  space.layout.Load(result_, effort);
}

bool Closing::Run(Workspace& space, Tree& tree, Judge judge, Effort& effort) {
  while (stage_ != Stage::kEnded && !effort.Exhausted()) {
    const int64_t before = effort.spent();
    if (stage_ == Stage::kChoose) {
      ChooseNext(space, tree, effort);
    } else if (stage_ == Stage::kMove && tree.Run(space, judge, effort)) {
      if (tree.found() != nullptr) result_ = *tree.found();
      space.layout.Load(result_, effort);
      stage_ = Stage::kChoose;
    } else if (stage_ == Stage::kReroute && space.router.Run(space.layout, space.maps, effort)) {
      if (space.router.outcome() != Router::Outcome::kRouted) space.layout.Load(result_, effort);
      stage_ = Stage::kSwitchBack;
    } else if (stage_ == Stage::kSwitchBack) {
      SwitchBack(space, effort);
    }
    allowance_ -= effort.spent() - before;
  }
  return stage_ == Stage::kEnded;
}

void Closing::ChooseNext(Workspace& space, Tree& tree, Effort& effort) {
  const Instance& instance = *space.instance;
  if (next_ == instance.workloads() || allowance_ <= 0) {
    StartRerouting(space, effort);
    return;
  }
  const int32_t workload = next_++;
  const int32_t host = result_.hosts[workload];
  if (host == instance.options[workload].front().host) return;
  // Only a gain is worth leaving the current host for.
  const bool stays = host == instance.problem->workloads[workload].current;
  tree.Start({.workloads = {workload}, .min_value = result_.value + (stays ? 1 : 0), .max_tries = kWidth}, space,
             effort);
  stage_ = Stage::kMove;
}

// A flow that was routed early may have taken the bandwidth of another's current route, so those now go first.
void Closing::StartRerouting(Workspace& space, Effort& effort) {
  stage_ = Stage::kEnded;
  for (int32_t flow = 0; flow < space.instance->flows(); ++flow) {
    if (Strayed(space, flow, effort)) stage_ = Stage::kReroute;
  }
  if (stage_ == Stage::kEnded) return;
  for (int32_t flow = 0; flow < space.instance->flows(); ++flow) space.layout.Lift(flow);
  StartRoutingAll(space, 10 * space.RouterPatience(), effort);
}

void Closing::SwitchBack(Workspace& space, Effort& effort) {
  stage_ = Stage::kEnded;
  for (int32_t flow = 0; flow < space.instance->flows(); ++flow) {
    if (!Strayed(space, flow, effort)) continue;
    const Route detour = space.layout.now().routes[flow];
    space.layout.Lift(flow);
    if (space.layout.Take(flow, space.instance->flow(flow).current)) {
      stage_ = Stage::kSwitchBack;  // Its detour may have been in another's way.
    } else {
      space.layout.Take(flow, detour);
    }
    effort.Spend(8 + 2 * detour.size());
  }
  space.layout.Save(result_, effort);
}

}  // namespace berth::solver
