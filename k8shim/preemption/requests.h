#pragma once

#include <cstdint>
#include <string>

#include "k8shim/client/api_message.h"
#include "k8shim/translate/objects.h"

// The API calls that carry out a preemption, and what their answers mean. Pure functions.
namespace berth::k8shim {

// An empty node clears the nomination.
ApiRequest NominationRequest(const Pod& pod, const std::string& node);

ApiRequest EvictionRequest(const Pod& pod, bool dry_run);

enum class EvictionOutcome : uint8_t {
  kAccepted,
  kGone,
  kTryAgain,
  kOverBudget,
  kRefused,
};
EvictionOutcome ClassifyEviction(const ApiResult& result);

}  // namespace berth::k8shim
