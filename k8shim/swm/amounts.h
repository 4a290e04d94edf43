#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"

// Reads the member `key` of an object, which may be a number or a string. Each gives nothing for one that is missing,
// empty or bad. A bad one is named in `problem`, if that is still empty. Pure functions.
namespace berth::k8shim::swm {

// A quantity, rounded up.
std::optional<int64_t> ReadAmount(Json object, absl::string_view key, std::string& problem);

// A quantity of seconds, such as "4m" for 4 ms, or else a duration such as "4ms".
std::optional<int64_t> ReadNanoseconds(Json object, absl::string_view key, std::string& problem);

}  // namespace berth::k8shim::swm
