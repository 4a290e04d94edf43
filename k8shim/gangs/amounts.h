#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

// Reads a map of quantities that a user wrote in `field`, rounding up. InvalidArgument names the field and resource.
absl::StatusOr<QuotaAmounts> ReadStatedAmounts(Json map, absl::string_view field);

// Without the zeros.
Resources ToResources(const QuotaAmounts& amounts);

}  // namespace berth::k8shim
