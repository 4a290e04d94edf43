#include "core/solver/scatter.h"

#include <algorithm>
#include <utility>

namespace berth::solver {
namespace {

std::vector<int32_t> Related(const Instance& instance, int32_t workload, absl::Span<const int32_t> recent) {
  std::vector<int32_t> related;
  const bool judged = instance.is_judged(workload);
  for (const int32_t other : recent) {
    if (judged && instance.is_judged(other)) related.push_back(other);
  }
  for (const int32_t flow : instance.flows_of[workload]) related.push_back(instance.Partner(flow, workload));
  // Workloads that belong together tend to be listed together.
  for (int32_t distance = 1; judged && distance < instance.workloads(); ++distance) {
    for (const int32_t other : {workload - distance, workload + distance}) {
      if (other >= 0 && other < instance.workloads() && instance.is_judged(other)) related.push_back(other);
    }
  }
  return related;
}

}  // namespace

std::vector<int32_t> Scatter(Workspace& space, int32_t workload, absl::Span<const int32_t> ranks,
                             absl::Span<const int32_t> recent, size_t count, Effort& effort) {
  const Instance& instance = *space.instance;
  const std::vector<Option>& options = instance.options[workload];
  std::vector<int32_t> rank_on(instance.problem->hosts.size(), kNone);
  for (const int32_t rank : ranks) rank_on[options[rank].host] = rank;

  std::vector<int32_t> shared;
  const std::vector<int32_t> related = Related(instance, workload, recent);
  for (const int32_t other : related) {
    const int32_t host = space.layout.host(other);
    if (host != kNone && rank_on[host] != kNone) shared.push_back(std::exchange(rank_on[host], kNone));
  }

  std::vector<int32_t> result;
  const auto claim = [&](int32_t rank) {
    if (std::exchange(rank_on[options[rank].host], kNone) != kNone) result.push_back(rank);
  };
  count = std::min(count, ranks.size());
  size_t next_best = 0;
  for (size_t turn = 0; result.size() < count; ++turn) {
    while (next_best < ranks.size() && rank_on[options[ranks[next_best]].host] == kNone) ++next_best;
    if (next_best < ranks.size()) claim(ranks[next_best]);
    if (turn < shared.size()) result.push_back(shared[turn]);
    claim(ranks[turn % 2 == 0 ? space.random.Skewed(ranks.size()) : space.random.Below(ranks.size())]);
  }
  result.resize(count);
  effort.Spend(20 + rank_on.size() / 32 + ranks.size() / 6 + related.size() + count);
  return result;
}

}  // namespace berth::solver
