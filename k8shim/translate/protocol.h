#pragma once

#include <cstdint>
#include <string>

#include "berth/v1/model.pb.h"
#include "k8shim/translate/objects.h"

// Turns what the shim keeps into berth.v1. Pure functions. What runs is a fact that the core must not reject, so the
// last labels, ports, tokens and extended resources are left out if they go beyond its limits.
namespace berth::k8shim {

v1::Node ToNode(const Node& node, const NodeTokens& tokens = {});
v1::Namespace ToNamespace(const Namespace& space);
v1::Shape ToShape(const Shape& shape);
v1::Budget ToBudget(const Budget& budget);
// `hints` may be null.
v1::Application ToApplication(const Membership& membership, const std::string& space, int64_t create_time,
                              const QueueHints* hints);

v1::Mobility ToMobility(const Mobility& mobility);
v1::Ask ToAsk(const Pod& pod, const Standing& standing, uint64_t shape_id);
v1::Allocation ToAllocation(const Pod& pod, const Standing& standing, uint64_t shape_id, const std::string& node);

}  // namespace berth::k8shim
