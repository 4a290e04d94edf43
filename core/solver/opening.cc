#include "core/solver/opening.h"

#include <numeric>
#include <utility>
#include <vector>

namespace berth::solver {

bool Opening::Run(Workspace& space, Judge judge, Effort& effort) {
  const Instance& instance = *space.instance;
  Layout& layout = space.layout;
  for (; next_ < instance.workloads(); ++next_) {
    if (effort.Exhausted()) return false;
    const Option* option = instance.OptionOn(next_, instance.problem->workloads[next_].current, effort);
    if (option != nullptr && layout.Fits(next_, option->host)) layout.Place(next_, *option);
  }
  if (!std::exchange(routing_, true)) StartRoutingAll(space, router_patience_, effort);
  while (space.router.Run(layout, space.maps, effort)) {
    if (space.router.outcome() == Router::Outcome::kRouted) {
      layout.Consult(judge, effort);
      return true;
    }
    const Flow& flow = instance.flow(space.router.stuck());
    const bool source_is_freer = instance.options[flow.source].size() > instance.options[flow.target].size();
    layout.Unplace(source_is_freer ? flow.source : flow.target);
    StartRoutingAll(space, 0, effort);
  }
  return false;
}

void StartRoutingAll(Workspace& space, int64_t patience, Effort& effort) {
  std::vector<int32_t> flows(space.instance->flows());
  std::iota(flows.begin(), flows.end(), 0);
  space.router.Start(flows, patience);
  effort.Spend(4 + flows.size() / 8);
}

}  // namespace berth::solver
