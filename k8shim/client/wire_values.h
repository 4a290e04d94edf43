#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

// Reads protobuf's wire format in place. Each Take removes what it reads from the front of `bytes`, and gives nothing
// if that is malformed or cut short.
namespace berth::wire {

// What Kubernetes puts before a message that holds an object's type and, in kWrappedField, the object.
inline constexpr absl::string_view kMagic("k8s\0", 4);
inline constexpr uint32_t kWrappedField = 2;

struct Head {
  uint32_t number = 0;
  uint64_t integer = 0;
  uint64_t length = 0;  // Of what follows the head.
};

struct Value {
  uint32_t number = 0;
  uint64_t integer = 0;
  absl::string_view bytes;
};

std::optional<Head> TakeHead(absl::string_view& bytes);
std::optional<Value> TakeValue(absl::string_view& bytes);

// The first with this number, or an empty one.
Value FindValue(absl::string_view message, uint32_t number);

// The object in what begins with kMagic.
std::optional<absl::string_view> Unwrap(absl::string_view bytes);

}  // namespace berth::wire
