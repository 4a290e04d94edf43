#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// Reads placement rules from the specs of pods and nodes.
namespace berth::k8shim {

Labels ReadLabels(Json map);

// A requirement that does not parse is left out, so that in doubt the selector matches more.
Selector ReadLabelSelector(Json json);

std::vector<Taint> ReadTaints(Json node_spec);

// An affinity term that is empty or does not parse matches no node, and so is left out.
Constraints ReadConstraints(Json pod_spec);

// The required anti-affinity of a pod in the namespace `space`. A requirement that does not parse is left out, so that
// in doubt the term matches more pods.
std::vector<PodTerm> ReadAntiAffinity(Json pod_spec, absl::string_view space);

// The first hard rule of the pod that Berth cannot enforce, as in "host port 80". Empty if there is none.
std::string FindUnsupportedRule(Json pod_spec);

}  // namespace berth::k8shim
