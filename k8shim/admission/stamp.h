#pragma once

#include <string>

#include "k8shim/translate/json.h"

namespace berth::k8shim::admission {

// The JSON Patch, or nothing, that names the sender of an AdmissionRequest on a new pod, or on each new or changed pod
// template. It replaces an identity left from before an edit. One that the sender has stated stays, for the chart's
// identity policy to judge.
[[nodiscard]] std::string Stamp(Json request);

}  // namespace berth::k8shim::admission
