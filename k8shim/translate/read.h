#pragma once

#include <optional>
#include <string>
#include <vector>

#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// Turns API objects into what the shim keeps. Pure functions, which accept any JSON. A field of a pod or a node that
// they read must be in schemas.cc.
namespace berth::k8shim {

// Unix nanoseconds, or zero.
int64_t ReadTime(Json text);

// Nothing for a pod that neither holds a node nor is ours to place now: one that has finished, or is unbound and
// another scheduler's, gated or terminating.
std::optional<Pod> ReadPod(Json object, const std::vector<std::string>& scheduler_names);

Node ReadNode(Json object);

// Nothing for one without a selector, which selects no pod.
std::optional<Budget> ReadBudget(Json object);
std::string BudgetId(Json metadata);

// The name of a priority class, if it opts its pods out of preemption.
std::optional<std::string> ReadOptedOutClass(Json object);

// Nothing unless it is one of those that the shim reads.
std::optional<ConfigMap> ReadConfigMap(Json object);

}  // namespace berth::k8shim
