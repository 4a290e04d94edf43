#include "core/gang/spare_shape.h"

#include <algorithm>
#include <utility>

#include "core/placement/eligibility.h"

namespace berth {

std::shared_ptr<const ShapeSpec> SpareShape(const State& state, const Gang& gang, const ShapeSpec& member,
                                            Effort& effort) {
  NamedAmounts request = member.request;
  std::erase_if(request, [&](const auto& amount) {
    return FindAmount(gang.min_resources, state.resources.Find(amount.first)) == nullptr;
  });
  Totals capacity;
  FindEligible(state, member.constraints, effort).nodes.ForEach([&](NodeId node) {
    capacity.Add(state.nodes[node].capacity);
  });
  const auto is_too_small = [&](const Amount& least) {
    return capacity[least.resource] < least.value && least.value <= state.capacity[least.resource];
  };
  if (std::ranges::any_of(gang.min_resources, is_too_small))
    return MakeShape(std::move(request), {.tolerations = {{.any_value = true}}});
  return MakeShape(std::move(request), member.constraints, member.relations);
}

}  // namespace berth
