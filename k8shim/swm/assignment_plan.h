#pragma once

#include <map>
#include <string>

#include "k8shim/swm/last_pods.h"
#include "k8shim/swm/networks.h"
#include "k8shim/swm/orders.h"
#include "k8shim/swm/scene.h"

// An AssignmentPlan shows the solver's input and answer, and keeps what the shim needs after a restart. Pure functions.
namespace berth::k8shim::swm {

std::string PlanName(const Scene& scene);

// What a stored plan hands on.
struct Legacy {
  std::map<std::string, std::string> accepted_specs;  // By the Application's UID.
  std::string solved_version;
};
Legacy ReadLegacy(const Object& plan);
LastPods ReadLastPodsOf(const Object& plan);

// `stored` may be null.
void ShowPlan(const Scene& scene, const LastPods& last_pods, const Networks& networks, const Object* stored,
              Orders& orders);

}  // namespace berth::k8shim::swm
