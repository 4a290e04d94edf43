// What the views' answers have in common.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "core/views/call.h"

namespace berth::views {

inline constexpr uint64_t kDefaultLimit = 50;
inline constexpr uint64_t kMaxLimit = 1000;

// These two leave out what is not set.
void WriteText(JsonWriter& json, absl::string_view key, absl::string_view text);
void WriteTime(JsonWriter& json, absl::string_view key, Nanos time);

void WriteAmounts(JsonWriter& json, absl::string_view key, const Survey& survey, const Totals& amounts);
void WriteAmounts(JsonWriter& json, absl::string_view key, const Survey& survey, const Resources& amounts);
void WriteUse(JsonWriter& json, const Survey& survey, const Use& use);
// Both counts of pods, and the use.
void WritePodsAndUse(JsonWriter& json, const Survey& survey, const Use& use);

// A row that has passed the filters. Its name decides between equal keys.
struct Ranked {
  double key = 0;
  absl::string_view name;
  uint32_t row = 0;
};

enum class Order : uint8_t { kAscending, kDescending, kNamesDescending };

// The order that the request names, or else the one that suits its key.
Order ReadOrder(Parameters& parameters, bool by_name);
// The parameter `resource`.
ResourceId ReadResource(const Call& call);

// Writes `total` and `offset`, and gives the rows of the requested page, in order.
std::vector<uint32_t> ChoosePage(const Call& call, std::vector<Ranked> rows, Order order);
// `write` adds the members of one item.
void WriteItems(JsonWriter& json, const std::vector<uint32_t>& rows, absl::FunctionRef<void(uint32_t row)> write);

}  // namespace berth::views
