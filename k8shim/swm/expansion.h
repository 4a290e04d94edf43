#pragma once

#include <set>
#include <string>
#include <vector>

#include "k8shim/swm/network_objects.h"

namespace berth::k8shim::swm {

// The core's limits, as stated in berth/v1/ensemble.proto.
inline constexpr size_t kMaxLinks = 20'000;
inline constexpr size_t kMaxPaths = 50'000;

// The objects that a topology declares.
struct Expansion {
  const Topology* topology = nullptr;
  std::vector<Link> links;
  std::vector<Path> paths;
  std::string problem;  // Why it is rejected.
};

// One for each topology, in their order. No object gets the name of one that somebody else has made. Pure.
std::vector<Expansion> Expand(const std::vector<const Topology*>& topologies, const Table<Link>& links,
                              const Table<Path>& paths);

}  // namespace berth::k8shim::swm
