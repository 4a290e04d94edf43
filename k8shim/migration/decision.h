#pragma once

#include <string>

#include "k8shim/migration/context.h"
#include "k8shim/migration/record.h"

// Works out whether and how a pod is moved. Pure functions.
namespace berth::k8shim::migration {

inline constexpr const char* kRequested = "Requested";

// The core's word to begin.
struct Decision {
  std::string id;
  std::string to;
  bool overlaps = false;
  std::string reason;
  std::string explanation;
};

// Why a user cannot ask for this pod to be moved, as in "is being deleted". Empty if the core is to decide.
std::string FindRequestObjection(const Context& context, const Pod* pod);

// The status with which the move begins, or is refused. The source has a Mobility.
Status PlanMove(const Context& context, const Decision& decision, const Pod& source);

}  // namespace berth::k8shim::migration
