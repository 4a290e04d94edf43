#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "absl/types/span.h"
#include "common/http_message.h"

namespace berth::views {

// Reads a request's query. A malformed value gives the default, and is remembered for Problem.
class Parameters {
 public:
  using Words = absl::Span<const absl::string_view>;

  // The query must outlive this.
  explicit Parameters(const HttpFields& query) : query_(query) {}

  std::string Text(const std::string& name, absl::string_view otherwise = "");
  std::string Required(const std::string& name);
  std::optional<uint64_t> Number(const std::string& name, uint64_t most = INT64_MAX);
  // The position of one of the words, in any case.
  std::optional<size_t> Choice(const std::string& name, Words words);
  // A bit for the position of each word in a list with commas. All are set if there is none.
  uint32_t Choices(const std::string& name, Words words);

  void Refuse(const std::string& name, absl::string_view wanted);
  // Empty if all is well. Call it last, since a parameter that was not read is unknown.
  [[nodiscard]] std::string Problem() const;

 private:
  const HttpFields& query_;
  std::set<std::string> read_;
  std::string problem_;
};

template <typename Position>
bool IsChosen(uint32_t choices, Position position) {
  return ((choices >> static_cast<uint32_t>(position)) & 1) != 0;
}

}  // namespace berth::views
