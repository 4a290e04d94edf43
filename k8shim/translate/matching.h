#pragma once

#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/translate/objects.h"

// Kubernetes' rules for matching labels and taints. Pure functions.
namespace berth::k8shim {

bool Matches(const Selector& selector, const Labels& labels);

// `namespace_labels` is null if they are not known, and any namespace selector then counts as matching.
bool Matches(const PodTerm& term, const Pod& pod, const Labels* namespace_labels);

bool Tolerates(const std::vector<Toleration>& tolerations, const Taint& taint);

// Whether the node passes both the node selector and the node affinity.
bool Selects(const Constraints& constraints, const Node& node);

}  // namespace berth::k8shim
