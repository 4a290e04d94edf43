#include "core/views/writing.h"

#include <algorithm>

#include "core/views/names.h"

namespace berth::views {

void WriteText(JsonWriter& json, absl::string_view key, absl::string_view text) {
  if (!text.empty()) json.Key(key).String(text);
}

void WriteTime(JsonWriter& json, absl::string_view key, Nanos time) {
  if (time != 0) json.Key(key).Int(time / (kSecond / 1000));
}

void WriteAmounts(JsonWriter& json, absl::string_view key, const Survey& survey, const Totals& amounts) {
  Resources listed;
  for (const Totals::Entry& entry : amounts) listed.push_back({entry.resource, Clamp(entry.value)});
  std::ranges::sort(listed, {}, [&](const Amount& amount) { return survey.resource_names[amount.resource.index]; });
  WriteAmounts(json, key, survey, listed);
}

void WriteAmounts(JsonWriter& json, absl::string_view key, const Survey& survey, const Resources& amounts) {
  json.Key(key).BeginObject();
  for (const Amount& amount : amounts) json.Key(survey.resource_names[amount.resource.index]).Int(amount.value);
  json.EndObject();
}

void WriteUse(JsonWriter& json, const Survey& survey, const Use& use) {
  WriteAmounts(json, "used", survey, use.used);
  WriteAmounts(json, "reserved", survey, use.reserved);
  WriteAmounts(json, "pending", survey, use.pending);
}

void WritePodsAndUse(JsonWriter& json, const Survey& survey, const Use& use) {
  WriteUse(json.Key("pods").Int(use.pods).Key("waitingPods").Int(use.waiting_pods), survey, use);
}

Order ReadOrder(Parameters& parameters, bool by_name) {
  if (parameters.Choice("order", {"asc", "desc"}).value_or(by_name ? 0 : 1) == 0) return Order::kAscending;
  return by_name ? Order::kNamesDescending : Order::kDescending;
}

ResourceId ReadResource(const Call& call) {
  return call.survey().FindResource(call.parameters.Text("resource", "cpu"));
}

std::vector<uint32_t> ChoosePage(const Call& call, std::vector<Ranked> rows, Order order) {
  const uint64_t offset = call.parameters.Number("offset").value_or(0);
  const uint64_t limit = call.parameters.Number("limit", kMaxLimit).value_or(kDefaultLimit);
  call.json.Key("total").Int(std::ssize(rows)).Key("offset").Int(static_cast<int64_t>(offset));
  const auto before = [order](const Ranked& left, const Ranked& right) {
    if (left.key != right.key) return (left.key < right.key) == (order == Order::kAscending);
    const std::strong_ordering names = CompareNames(left.name, right.name);
    return names == 0 ? left.row < right.row : (names < 0) != (order == Order::kNamesDescending);
  };
  const auto first = rows.begin() + static_cast<ptrdiff_t>(std::min<uint64_t>(offset, rows.size()));
  const auto last = rows.begin() + static_cast<ptrdiff_t>(std::min<uint64_t>(offset + limit, rows.size()));
  if (offset > 0) std::nth_element(rows.begin(), first, rows.end(), before);
  std::partial_sort(first, last, rows.end(), before);
  std::vector<uint32_t> page;
  for (auto row = first; row != last; ++row) page.push_back(row->row);
  return page;
}

void WriteItems(JsonWriter& json, const std::vector<uint32_t>& rows, absl::FunctionRef<void(uint32_t row)> write) {
  json.Key("items").BeginArray();
  for (const uint32_t row : rows) {
    json.BeginObject();
    write(row);
    json.EndObject();
  }
  json.EndArray();
}

}  // namespace berth::views
