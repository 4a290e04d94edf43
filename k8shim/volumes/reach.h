#pragma once

#include <vector>

#include "k8shim/translate/constraints.h"

// Sets of nodes, described by their labels. Pure functions.
namespace berth::k8shim {

// The nodes that match any of these. So an empty reach has none, and one with an empty selector has all.
using Reach = std::vector<Selector>;

inline Reach Everywhere() { return {Selector()}; }
bool IsEverywhere(const Reach& reach);
bool Reaches(const Reach& reach, const Labels& node_labels);

Reach Intersect(const Reach& left, const Reach& right);

// The same nodes in fewer selectors: thousands that each name one host become one.
Reach Compact(const std::vector<const Reach*>& united);

}  // namespace berth::k8shim
