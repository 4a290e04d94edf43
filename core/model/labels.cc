#include "core/model/labels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

namespace berth {
namespace {

using Length = uint32_t;

absl::string_view ConsumeText(absl::string_view& packed) {
  Length length = 0;
  std::memcpy(&length, packed.data(), sizeof length);
  const absl::string_view text = packed.substr(sizeof length, length);
  packed.remove_prefix(sizeof length + length);
  return text;
}

}  // namespace

void AppendNumberToKey(uint32_t number, std::string& key) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  key.append(bytes.data(), bytes.size());
}

void AppendToKey(absl::string_view text, std::string& key) {
  AppendNumberToKey(static_cast<Length>(text.size()), key);
  key.append(text.data(), text.size());
}

Labels::Label Labels::Iterator::operator*() const {
  absl::string_view rest = rest_;
  const absl::string_view key = ConsumeText(rest);
  return {key, ConsumeText(rest)};
}

void Labels::Iterator::operator++() {
  ConsumeText(rest_);
  ConsumeText(rest_);
}

Labels::Labels(absl::Span<Label> labels) {
  std::ranges::sort(labels);
  size_t size = 0;
  for (const auto& [key, value] : labels) size += key.size() + value.size() + (2 * sizeof(Length));
  packed_.reserve(size);
  for (const auto& [key, value] : labels) {
    AppendToKey(key, packed_);
    AppendToKey(value, packed_);
  }
}

Labels::Labels(std::initializer_list<Label> labels) {
  std::vector<Label> copy(labels);
  *this = Labels(absl::MakeSpan(copy));
}

std::optional<absl::string_view> Labels::Find(absl::string_view key) const {
  for (absl::string_view rest = packed_; !rest.empty();) {
    const bool found = ConsumeText(rest) == key;
    const absl::string_view value = ConsumeText(rest);
    if (found) return value;
  }
  return std::nullopt;
}

}  // namespace berth
