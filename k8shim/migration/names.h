#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

// The names of what migrations create. The same in every process.
namespace berth::k8shim::migration {

// "<base>-" and some characters that follow from `seed`. The base is cut so that the result is a valid name.
std::string WithSuffix(absl::string_view base, const std::string& seed, size_t characters = 5);

// Of the Secret that the pods of a live workload share, and the key in it.
std::string SecretName(const std::string& ensemble, const std::string& workload);
inline constexpr absl::string_view kSecretKey = "secret";

}  // namespace berth::k8shim::migration
