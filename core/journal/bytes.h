// Numbers and text as bytes. A number takes seven bits to a byte, the lowest first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>

#include "absl/strings/string_view.h"

namespace berth::journal {

inline constexpr size_t kLongestNumber = 10;

class ByteWriter {
 public:
  void Number(uint64_t number) {
    char* next = Room(kLongestNumber);
    for (; number >= 0x80; number >>= 7) *next++ = static_cast<char>(number | 0x80);
    *next++ = static_cast<char>(number);
    size_ = next - buffer_.data();
  }

  void Text(absl::string_view text) {
    Number(text.size());
    std::ranges::copy(text, Room(text.size()));
    size_ += text.size();
  }

  // Valid until the next change.
  [[nodiscard]] absl::string_view bytes() const { return {buffer_.data(), size_}; }
  // Keeps the memory.
  void Clear() { size_ = 0; }

 private:
  char* Room(size_t bytes) {
    if (buffer_.size() - size_ < bytes) [[unlikely]] {
      buffer_.resize(2 * (size_ + bytes));
    }
    return buffer_.data() + size_;
  }

  std::string buffer_;
  size_t size_ = 0;
};

// After a failure it reads only zeros.
class ByteReader {
 public:
  explicit ByteReader(absl::string_view bytes) : rest_(bytes) {}

  uint64_t Number() {
    uint64_t number = 0;
    for (size_t i = 0; i < std::min(rest_.size(), kLongestNumber); ++i) {
      const auto byte = static_cast<uint8_t>(rest_[i]);
      number |= uint64_t{byte & 0x7FU} << (7 * i);
      if (byte >= 0x80) continue;
      rest_.remove_prefix(i + 1);
      return number;
    }
    Fail();
    return 0;
  }

  // Of things that each take a byte at least.
  size_t Count() {
    const uint64_t count = Number();
    if (count <= rest_.size()) return count;
    Fail();
    return 0;
  }

  absl::string_view Text() {
    const size_t size = Count();
    const absl::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return text;
  }

  void Fail() {
    failed_ = true;
    rest_ = {};
  }
  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] bool IsDone() const { return !failed_ && rest_.empty(); }

 private:
  absl::string_view rest_;
  bool failed_ = false;
};

}  // namespace berth::journal
