#include "core/solver/instance.h"

#include <algorithm>
#include <bit>

namespace berth::solver {

bool Instance::Build(Effort& effort) {
  if (flows_of.empty()) IndexHostsAndFlows(effort);
  while (options.size() < problem->workloads.size()) {
    if (effort.Exhausted()) return false;
    AddWorkload(effort);
  }
  return problem->flows.empty() || graph.Build(*problem, effort);
}

const Option* Instance::OptionOn(int32_t workload, int32_t host, Effort& effort) const {
  if (host == kNone) return nullptr;
  const auto found = std::ranges::find(options[workload], host, &Option::host);
  effort.Spend(1 + (found - options[workload].begin()) / 8);
  return found == options[workload].end() ? nullptr : &*found;
}

void Instance::IndexHostsAndFlows(Effort& effort) {
  for (const Workload& workload : problem->workloads) resources = std::max(resources, workload.request.size());
  for (const Host& host : problem->hosts) {
    for (size_t r = 0; r < resources; ++r) free.push_back(r < host.free.size() ? host.free[r] : 0);
  }
  flows_of.resize(workloads());
  for (int32_t index = 0; index < flows(); ++index) {
    if (flow(index).source == flow(index).target) continue;
    flows_of[flow(index).source].push_back(index);
    flows_of[flow(index).target].push_back(index);
  }
  effort.Spend(free.size() / 2 + 6 * problem->flows.size());
}

void Instance::AddWorkload(Effort& effort) {
  const auto index = static_cast<int32_t>(options.size());
  const Workload& workload = problem->workloads[index];
  requests.insert(requests.end(), workload.request.begin(), workload.request.end());
  requests.resize((options.size() + 1) * resources);
  if (workload.judged) judged.push_back(index);

  std::vector<Option>& own = options.emplace_back();
  own.reserve(workload.options.size());
  for (const Option& option : workload.options) {
    bool holds = true;
    for (size_t r = 0; r < resources; ++r) holds &= request(index, r) <= free[option.host * resources + r];
    if (holds) own.push_back(option);
  }
  const auto current = std::ranges::find(own, workload.current, &Option::host);
  if (current != own.end()) std::rotate(own.begin(), current, current + 1);
  effort.Spend(10 + workload.options.size() * (4 + resources) / 6);
  if (!std::ranges::is_sorted(own, std::greater(), &Option::value)) {
    std::ranges::stable_sort(own, std::greater(), &Option::value);
    effort.Spend(own.size() * std::bit_width(own.size()) / 2);
  }
  if (!own.empty()) ceiling += own.front().value;
}

}  // namespace berth::solver
