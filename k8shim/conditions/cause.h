#pragma once

#include <cstdint>
#include <memory>

#include "k8shim/translate/objects.h"

namespace berth::v1 {
class Waiting;
}  // namespace berth::v1

namespace berth::k8shim {

// Its cause covers the refusals' rules and subjects, but neither their numbers nor their order.
std::shared_ptr<const Condition> ToCondition(const v1::Waiting& waiting);

// What is stored beside a condition, so that a later shim recognises its cause. The same in every process.
uint64_t FingerprintOf(const Condition& condition);

// FNV-1a, since Abseil's hashes differ between processes.
uint64_t StableHash(const std::string& text);

}  // namespace berth::k8shim
