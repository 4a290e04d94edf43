#pragma once

#include "k8shim/cache/cache.h"
#include "k8shim/gangs/gangs.h"

namespace berth::k8shim {

// The larger amount of each resource.
Resources Larger(const Resources& left, const Resources& right);

// The pod itself, unless it requests less than its group's `least_request`.
PodPtr WithLeastRequest(const PodPtr& pod, const Gangs& gangs, Cache& cache);

}  // namespace berth::k8shim
