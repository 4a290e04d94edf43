#include "k8shim/client/wire_values.h"

#include "absl/strings/strip.h"

namespace berth::wire {
namespace {

constexpr uint64_t kVarint = 0;
constexpr uint64_t kFixed64 = 1;
constexpr uint64_t kDelimited = 2;
constexpr uint64_t kFixed32 = 5;

std::optional<uint64_t> TakeVarint(absl::string_view& bytes) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Head> TakeHead(absl::string_view& bytes) {
  const std::optional<uint64_t> tag = TakeVarint(bytes);
  if (!tag || *tag > UINT32_MAX) return std::nullopt;
  const uint64_t type = *tag & 7;
  Head head{.number = static_cast<uint32_t>(*tag >> 3)};
  if (type == kFixed64 || type == kFixed32) {
    head.length = type == kFixed64 ? 8 : 4;
    return head;
  }
  const std::optional<uint64_t> next = type == kVarint || type == kDelimited ? TakeVarint(bytes) : std::nullopt;
  if (!next) return std::nullopt;
  (type == kVarint ? head.integer : head.length) = *next;
  return head;
}

// This runs for every field of every pod. Flattened, and on a copy, it works in registers.
[[gnu::flatten]] std::optional<Value> TakeValue(absl::string_view& bytes) {
  absl::string_view rest = bytes;
  const std::optional<Head> head = TakeHead(rest);
  if (!head || head->length > rest.size()) return std::nullopt;
  bytes = rest.substr(head->length);
  return Value{head->number, head->integer, rest.substr(0, head->length)};
}

[[gnu::flatten]] Value FindValue(absl::string_view message, uint32_t number) {
  while (const std::optional<Value> value = TakeValue(message)) {
    if (value->number == number) return *value;
  }
  return {};
}

std::optional<absl::string_view> Unwrap(absl::string_view bytes) {
  if (!absl::ConsumePrefix(&bytes, kMagic)) return std::nullopt;
  const Value object = FindValue(bytes, kWrappedField);
  return object.number == kWrappedField ? std::optional(object.bytes) : std::nullopt;
}

}  // namespace berth::wire
