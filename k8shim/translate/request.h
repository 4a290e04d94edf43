#pragma once

#include <string>

#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

struct Request {
  // An amount that is too large is the largest there is. One that is malformed or negative is left out.
  Resources resources;
  // Names the first resource with such an amount. Empty if `resources` is exact.
  std::string problem;
};

// What the kubelet charges for the pod: containers, sidecars, init containers, pod-level requests, overhead, one of
// "pods" and, once it is bound, a resize in progress.
Request EffectiveRequest(Json pod);

// A node's resource list, rounded down, with bad amounts treated as above.
Resources ReadCapacity(Json list);

// Whether this init container keeps running beside the others.
bool IsSidecar(Json init_container);

}  // namespace berth::k8shim
