#pragma once

#include <string>

#include "k8shim/cache/cache.h"
#include "k8shim/cache/ledger.h"

namespace berth::k8shim {

// After this many objections in a row the core evidently sees the node differently, and must pause between tries.
inline constexpr int kMaxOutdatedPlacements = 4;

// The last look before a binding is sent: why the pod must not go to that node after all, or nothing. `unseen` holds
// the other bindings that have been sent and that the cache does not show yet.
std::string FindObjection(const Pod& pod, const std::string& node_name, const Cache& cache, const Ledger& unseen);

}  // namespace berth::k8shim
