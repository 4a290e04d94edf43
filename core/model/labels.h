#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace berth {

// Appends text to a key so that different sequences of texts never give the same key.
void AppendToKey(absl::string_view text, std::string& key);
void AppendNumberToKey(uint32_t number, std::string& key);

// An immutable map of text, packed into one string so that it is cheap to keep, compare and share.
class Labels {
 public:
  using Label = std::pair<absl::string_view, absl::string_view>;

  // Visits the labels in the order of their keys.
  class Iterator {
   public:
    explicit Iterator(absl::string_view rest) : rest_(rest) {}
    Label operator*() const;
    void operator++();
    bool operator==(const Iterator& other) const { return rest_.size() == other.rest_.size(); }

   private:
    absl::string_view rest_;
  };

  Labels() = default;
  // Keys must be distinct. Sorts its argument.
  explicit Labels(absl::Span<Label> labels);
  Labels(std::initializer_list<Label> labels);

  [[nodiscard]] std::optional<absl::string_view> Find(absl::string_view key) const;
  [[nodiscard]] Iterator begin() const { return Iterator(packed_); }
  [[nodiscard]] static Iterator end() { return Iterator(""); }
  [[nodiscard]] bool empty() const { return packed_.empty(); }
  // Equal exactly when the labels are.
  [[nodiscard]] const std::string& key() const { return packed_; }

  friend bool operator==(const Labels&, const Labels&) = default;

 private:
  friend struct Reflection;

  std::string packed_;
};

}  // namespace berth
