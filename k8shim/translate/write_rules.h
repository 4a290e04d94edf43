#pragma once

#include "common/json_writer.h"
#include "k8shim/translate/constraints.h"

namespace berth::k8shim {

// Writes the members of a pod's spec that say where it may not go: its node selector, required node affinity,
// tolerations, required anti-affinity and hard spread.
void WriteRules(const Constraints& rules, JsonWriter& json);

}  // namespace berth::k8shim
