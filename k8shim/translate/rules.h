#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// Reads selectors, and the rules that concern a pod and a node alone.
namespace berth::k8shim {

inline constexpr absl::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr absl::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

Labels ReadLabels(Json map);

// A requirement that does not parse is left out, so that in doubt the selector matches more. The first such is
// described in `problem`, if that is given and still empty.
Selector ReadLabelSelector(Json json, std::string* problem = nullptr);

// Nothing for a term that is empty or does not parse.
std::optional<NodeTerm> ReadNodeTerm(Json json);

std::vector<Taint> ReadTaints(Json node_spec);

// The node selector, required node affinity and tolerations. An affinity term that is empty or does not parse matches
// no node, and so is left out.
Constraints ReadNodeRules(Json pod_spec);

}  // namespace berth::k8shim
