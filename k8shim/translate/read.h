#pragma once

#include <optional>
#include <string>
#include <vector>

#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// Turns API objects into what the shim keeps. Pure functions, which accept any JSON.
namespace berth::k8shim {

// Nothing for a pod that neither holds a node nor is ours to place now: one that has finished, or is unbound and
// another scheduler's, gated or terminating.
std::optional<Pod> ReadPod(Json object, const std::vector<std::string>& scheduler_names);

Node ReadNode(Json object);

}  // namespace berth::k8shim
