#pragma once

#include <map>
#include <set>
#include <string>

#include "k8shim/swm/orders.h"
#include "k8shim/swm/scene.h"

namespace berth::k8shim::swm {

// Deletes what the shim has made in the namespace and no longer wants, without waiting for the garbage collector.
// `scenes` must be all of the namespace's, and `claimed` the order keys of the Services, Channels and plans that they
// want. What belongs to an Application without an accepted spec is left alone. Pure.
void Sweep(const Tables& tables, const std::string& space, const std::map<std::string, Scene>& scenes,
           const std::set<std::string>& claimed, Orders& orders);

}  // namespace berth::k8shim::swm
