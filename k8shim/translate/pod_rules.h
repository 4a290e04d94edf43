#pragma once

#include <string>

#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// Reads all the rules in a pod's spec, except those of its volumes. Pure functions.
namespace berth::k8shim {

// If a rule does not parse and `problem` is empty, that gets a sentence that says so, and the pod must not be placed.
Constraints ReadRulesOfWaitingPod(Json metadata, Json spec, const Labels& labels, std::string& problem);

// Its anti-affinity and ports. Terms that do not parse, or are beyond the core's limits, are widened to match more.
Constraints ReadRulesOfBoundPod(Json spec);

// Also its node rules, for the slot that a gang's member leaves, unless the core might reject so many.
Constraints ReadRulesOfBoundMember(Json spec);

}  // namespace berth::k8shim
