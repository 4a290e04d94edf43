#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/solver/graph.h"
#include "core/solver/problem.h"

namespace berth::solver {

// A problem, indexed for the search. It never changes once it is built, so copies of a search share it.
struct Instance {
  // Indexes what the effort allows, and returns whether all is done.
  bool Build(Effort& effort);

  [[nodiscard]] int32_t workloads() const { return static_cast<int32_t>(problem->workloads.size()); }
  [[nodiscard]] int32_t flows() const { return static_cast<int32_t>(problem->flows.size()); }
  [[nodiscard]] const Flow& flow(int32_t index) const { return problem->flows[index]; }
  [[nodiscard]] int32_t vertex(int32_t host) const { return problem->hosts[host].vertex; }
  [[nodiscard]] bool is_judged(int32_t workload) const { return problem->workloads[workload].judged; }
  [[nodiscard]] int64_t request(int32_t workload, size_t resource) const {
    return requests[workload * resources + resource];
  }
  [[nodiscard]] int32_t Partner(int32_t index, int32_t workload) const {
    return flow(index).source == workload ? flow(index).target : flow(index).source;
  }
  // The direction in which a flow is seen from one of its ends.
  [[nodiscard]] Direction From(int32_t index, int32_t workload) const {
    return flow(index).source == workload ? kOut : kIn;
  }
  // Below kUnlimited, which stands for "no route".
  [[nodiscard]] int64_t MaxDelay(int32_t index) const { return std::min(flow(index).max_delay, kUnlimited - 1); }
  // Null unless the host is among its options.
  [[nodiscard]] const Option* OptionOn(int32_t workload, int32_t host, Effort& effort) const;

  std::shared_ptr<const Problem> problem;
  size_t resources = 0;
  std::vector<int64_t> free;      // By host, then resource.
  std::vector<int64_t> requests;  // By workload, then resource.
  // By workload: those that hold it alone, best first. Among equals the current host leads.
  std::vector<std::vector<Option>> options;
  std::vector<std::vector<int32_t>> flows_of;  // By workload, without flows to itself.
  std::vector<int32_t> judged;
  int64_t ceiling = 0;  // The sum of every workload's best value.
  Graph graph;

 private:
  void IndexHostsAndFlows(Effort& effort);
  void AddWorkload(Effort& effort);
};

}  // namespace berth::solver
