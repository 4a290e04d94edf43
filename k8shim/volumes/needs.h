#pragma once

#include <string>
#include <vector>

#include "k8shim/cache/cache.h"
#include "k8shim/volumes/storage.h"

// Works out what a pod's claims mean for its placement. Each function that takes `topics` adds to them all that its
// answer depends on.
namespace berth::k8shim {

// What the pod's claims hold, whether it waits or runs.
std::vector<Token> FindClaimTokens(const Storage& storage, const Pod& pod, Topics& topics);

struct Needs {
  std::string obstacle;  // Why no node will do, as in "claim ns/a does not exist", or else empty.
  std::vector<NodeRequirement> requirements;
};
Needs FindNeeds(const Storage& storage, const Cache& cache, const Pod& pod, Topics& topics);

struct VolumePlan {
  std::string objection;        // Why the node will not do, or else empty.
  std::vector<Choice> choices;  // One for each claim that is not bound.
};
VolumePlan PlanVolumes(const Storage& storage, const Pod& pod, const Node& node);

// Why the pod cannot be bound to the node now: unless all its claims are bound and in reach, something is returned.
std::string FindVolumeObjection(const Storage& storage, const Pod& pod, const Node& node);

bool IsInReach(const Storage& storage, const Volume& volume, const Node& node);

NodeTokens FindNodeTokens(const Storage& storage, const std::string& node, Topics& topics);

}  // namespace berth::k8shim
