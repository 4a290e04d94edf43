#pragma once

#include <cstdint>
#include <string>

#include "berth/v1/model.pb.h"
#include "k8shim/translate/objects.h"

// Turns what the shim keeps into berth.v1. Pure functions. What runs is a fact that the core must not reject, so a
// pod's last labels and anything's last extended resources are left out if they go beyond its limits.
namespace berth::k8shim {

v1::Node ToNode(const Node& node);
v1::Shape ToShape(const Shape& shape);
v1::Application ToApplication(const Pod& first_pod);
v1::Ask ToAsk(const Pod& pod, uint64_t shape_id);
v1::Allocation ToAllocation(const Pod& pod, uint64_t shape_id, const std::string& node);

}  // namespace berth::k8shim
