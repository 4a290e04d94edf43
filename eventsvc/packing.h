// Numbers and text as bytes. These never leave the process, so reading trusts them.
#pragma once

#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"

namespace berth::events {

inline constexpr size_t kMostNumberBytes = 10;

// Each Put returns the end of what it wrote.
inline char* PutNumber(uint64_t number, char* out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

inline char* PutText(absl::string_view text, char* out) {
  out = PutNumber(text.size(), out);
  if (!text.empty()) std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

inline uint64_t TakeNumber(absl::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

inline absl::string_view TakeText(absl::string_view& bytes) {
  const size_t size = TakeNumber(bytes);
  const absl::string_view text = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return text;
}

}  // namespace berth::events
