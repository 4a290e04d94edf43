#include "core/solver/audit.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"

namespace berth::solver {
namespace {

std::string AuditHosts(const Problem& problem, const Solution& solution) {
  std::vector<Host> left = problem.hosts;
  int64_t value = 0;
  for (size_t w = 0; w < problem.workloads.size(); ++w) {
    const Workload& workload = problem.workloads[w];
    const auto option = std::ranges::find(workload.options, solution.hosts[w], &Option::host);
    if (option == workload.options.end()) return absl::StrCat("workload ", w, " is on none of its options");
    value += option->value;
    for (size_t r = 0; r < workload.request.size(); ++r) {
      if ((left[option->host].free[r] -= workload.request[r]) < 0)
        return absl::StrCat("host ", option->host, " is full");
    }
  }
  return value == solution.value ? "" : absl::StrCat("the value is ", value, ", not ", solution.value);
}

const char* AuditRoute(const Problem& problem, const Solution& solution, const Flow& flow, const Route& route) {
  const int32_t from = solution.hosts[flow.source];
  const int32_t to = solution.hosts[flow.target];
  if (from == to) return route.empty() ? nullptr : "has a route within one host";
  if (route.empty()) return "has no route";
  const Network& network = problem.networks[problem.links[route.front()].network];
  if (network.lists_paths && std::ranges::count(network.paths, route) == 0) return "takes a path that is not listed";
  int32_t at = problem.hosts[from].vertex;
  __int128 delay = 0;
  for (const int32_t index : route) {
    const Link& link = problem.links[index];
    if (link.source != at) return "has a gap";
    if (&problem.networks[link.network] != &network) return "changes networks";
    at = link.target;
    delay += link.delay;
  }
  if (at != problem.hosts[to].vertex) return "ends elsewhere";
  return delay > flow.max_delay ? "is too slow" : nullptr;
}

}  // namespace

std::string Audit(const Problem& problem, const Solution& solution) {
  if (solution.hosts.size() != problem.workloads.size() || solution.routes.size() != problem.flows.size()) {
    return "hosts or routes are missing";
  }
  if (std::string fault = AuditHosts(problem, solution); !fault.empty()) return fault;
  std::vector<__int128> traffic(problem.links.size());
  for (size_t f = 0; f < problem.flows.size(); ++f) {
    if (const char* fault = AuditRoute(problem, solution, problem.flows[f], solution.routes[f])) {
      return absl::StrCat("flow ", f, " ", fault);
    }
    for (int32_t link : solution.routes[f]) {
      for (; link != kNone; link = problem.links[link].base) traffic[link] += problem.flows[f].bandwidth;
    }
  }
  for (size_t link = 0; link < traffic.size(); ++link) {
    const int64_t free = problem.links[link].free;
    if (free != kUnlimited && traffic[link] > free) return absl::StrCat("link ", link, " is oversold");
  }
  return "";
}

}  // namespace berth::solver
