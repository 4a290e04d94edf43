#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

// Makes names that Kubernetes accepts. Pure functions, with the same results in every process.
namespace berth::k8shim::swm {

// Hexadecimal, and at most 16 digits.
std::string Digest(const std::string& text, size_t digits = 16);

// A DNS subdomain, as most objects need.
bool IsObjectName(absl::string_view text);
bool IsLabelValue(absl::string_view text);

// The text itself if a Service could be called so, which is the strictest rule, and otherwise a like name with a hash.
std::string ToName(const std::string& text);
std::string ToLabelValue(const std::string& text);

// In double quotes and cut short, for a message.
std::string Quoted(absl::string_view text);

}  // namespace berth::k8shim::swm
