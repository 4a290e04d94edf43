#include "k8shim/gangs/sizes.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

namespace berth::k8shim {

Resources Larger(const Resources& left, const Resources& right) {
  std::map<std::string, int64_t> larger(left.begin(), left.end());
  for (const auto& [name, amount] : right) larger[name] = std::max(larger[name], amount);
  return {larger.begin(), larger.end()};
}

PodPtr WithLeastRequest(const PodPtr& pod, const Gangs& gangs, Cache& cache) {
  const Gang* gang = gangs.GangOf(*pod);
  const std::shared_ptr<const Seat> seat = gang == nullptr || gang->spec == nullptr ? nullptr : gangs.SeatOf(*pod);
  if (seat == nullptr) return pod;
  const auto group = std::ranges::find(gang->spec->groups, seat->group, &GroupSpec::name);
  if (group == gang->spec->groups.end() || group->least_request.empty()) return pod;
  Resources request = Larger(pod->shape->request, group->least_request);
  if (request == pod->shape->request) return pod;
  Pod enlarged = *pod;
  enlarged.shape = std::make_shared<Shape>(Shape{std::move(request), pod->shape->constraints});
  return cache.Share(std::move(enlarged));
}

}  // namespace berth::k8shim
