// What the solver is asked, as plain numbers. It knows nothing of the engine.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/model/effort.h"

namespace berth::solver {

inline constexpr int32_t kNone = -1;
inline constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// Indices of links, each beginning where the last ended. Empty between workloads on one node.
using Route = std::vector<int32_t>;

struct Host {
  std::vector<int64_t> free;  // By resource, with none of the problem's workloads on it. Not negative.
  int32_t vertex = kNone;     // None if no link touches it.
};

struct Option {
  int32_t host = kNone;
  int64_t value = 0;  // Within 2^52 of zero. Any penalty for moving is already taken off.
};

struct Workload {
  std::vector<int64_t> request;  // By resource.
  std::vector<Option> options;   // Each host at most once. Among equal values the earlier is preferred.
  int32_t current = kNone;       // The host that it runs on, from which the search starts.
  bool judged = false;           // Whether its host can matter to the Judge.
};

struct Flow {
  int32_t source = kNone;  // Workloads.
  int32_t target = kNone;
  int64_t bandwidth = 0;
  int64_t max_delay = kUnlimited;
  Route current;  // Kept if it still serves.
};

struct Link {
  int32_t source = kNone;  // Vertices.
  int32_t target = kNone;
  int32_t network = 0;
  int64_t delay = 0;
  int64_t free = kUnlimited;  // Bandwidth, with none of the problem's flows on it. Not negative.
  int32_t base = kNone;       // A link whose bandwidth its traffic takes too, and so on down. There is no cycle.
};

struct Network {
  bool lists_paths = false;  // Otherwise any chain of its links is a route.
  std::vector<Route> paths;
};

struct Problem {
  std::vector<Host> hosts;
  std::vector<Workload> workloads;
  std::vector<Flow> flows;
  int32_t vertices = 0;
  std::vector<Link> links;
  std::vector<Network> networks;
};

// Applies the rules that the problem does not state, and returns the workloads that break one. It is given a host for
// each workload. While some judged ones have kNone, it names only faults that no further assignment can mend. It is not
// called if no workload is judged. It spends its own effort.
using Judge = absl::FunctionRef<std::vector<int32_t>(absl::Span<const int32_t> hosts, Effort& effort)>;

// What stands in the way, in the nearest miss that the search found.
struct Obstacle {
  enum class Kind : uint8_t {
    kNoOption,   // `workload` has no host that holds it even alone.
    kRoom,       // Beside the others, it needs `needed` of `resource`, and its hosts have at most `available`.
    kJudge,      // The Judge refuses it.
    kNoRoute,    // No route joins hosts that the ends of `flow` can have.
    kDelay,      // It allows `needed`, and the fastest route between such hosts takes `available`.
    kBandwidth,  // It needs `needed`, and the routes within its delay have at most `available` left, on `link`.
  };

  Kind kind = Kind::kNoOption;
  int32_t workload = kNone;
  int32_t flow = kNone;
  int32_t resource = kNone;
  int32_t link = kNone;
  int64_t needed = 0;
  int64_t available = 0;
  std::vector<int32_t> hosts;  // Of that nearest miss, by workload. Any may be none.
};

struct Solution {
  bool feasible = false;
  bool exact = false;  // No assignment has a larger value or, if it is not feasible, none exists.
  int64_t value = 0;
  std::vector<int32_t> hosts;  // By workload.
  std::vector<Route> routes;   // By flow.
  Obstacle obstacle;           // Unless it is feasible.
};

}  // namespace berth::solver
