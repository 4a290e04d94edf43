#pragma once

#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/translate/objects.h"

// Kubernetes' rules for matching labels, ports and taints. Pure functions.
namespace berth::k8shim {

// Null if there is none.
const std::string* FindLabel(const Labels& labels, absl::string_view key);

bool Matches(const Selector& selector, const Labels& labels);

// Whether a term of `owner` matches `pod`. `namespace_labels` are those of the latter's namespace. If they are null,
// any namespace selector counts as matching.
bool Matches(const PodTerm& term, const Pod& owner, const Pod& pod, const Labels* namespace_labels);

bool Conflict(const Port& left, const Port& right);

bool Tolerates(const std::vector<Toleration>& tolerations, const Taint& taint);

// Whether the node passes both the node selector and the node affinity.
bool Selects(const Constraints& constraints, const Node& node);

}  // namespace berth::k8shim
