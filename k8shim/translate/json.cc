#include "k8shim/translate/json.h"

#include <simdjson.h>

#include <bit>
#include <string_view>

namespace berth::k8shim {

Json::Json(const simdjson::dom::element& element)
    : element_(std::bit_cast<decltype(element_)>(element)), present_(!element.is_null()) {}

simdjson::dom::element Json::Element() const { return std::bit_cast<simdjson::dom::element>(element_); }

bool Json::is_string() const { return present_ && Element().is_string(); }

bool Json::is_array() const { return present_ && Element().is_array(); }

bool Json::is_object() const { return present_ && Element().is_object(); }

Json Json::operator[](absl::string_view key) const {
  simdjson::dom::element member;
  if (!present_ || Element().at_key({key.data(), key.size()}).get(member) != simdjson::SUCCESS) return {};
  return Json(member);
}

absl::string_view Json::Text() const {
  std::string_view text;
  if (!present_ || Element().get(text) != simdjson::SUCCESS) return "";
  return {text.data(), text.size()};
}

std::string Json::Literal() const {
  return !present_ || Element().is_string() ? String() : simdjson::minify(Element());
}

int64_t Json::Int() const {
  int64_t number = 0;
  return present_ && Element().get(number) == simdjson::SUCCESS ? number : 0;
}

bool Json::Bool() const {
  bool value = false;
  return present_ && Element().get(value) == simdjson::SUCCESS && value;
}

absl::InlinedVector<Json, 4> Json::Items() const {
  absl::InlinedVector<Json, 4> items;
  simdjson::dom::array array;
  if (!present_ || Element().get(array) != simdjson::SUCCESS) return items;
  for (const simdjson::dom::element item : array) items.emplace_back(item);
  return items;
}

absl::InlinedVector<std::pair<absl::string_view, Json>, 4> Json::Members() const {
  absl::InlinedVector<std::pair<absl::string_view, Json>, 4> members;
  simdjson::dom::object object;
  if (!present_ || Element().get(object) != simdjson::SUCCESS) return members;
  for (const auto [key, value] : object) members.emplace_back(absl::string_view(key.data(), key.size()), Json(value));
  return members;
}

JsonDocument::JsonDocument(absl::string_view text) : parser_(std::make_unique<simdjson::dom::parser>()) {
  simdjson::dom::element root;
  if (!text.empty() && parser_->parse(text.data(), text.size()).get(root) == simdjson::SUCCESS) root_ = Json(root);
}

JsonDocument::~JsonDocument() = default;

}  // namespace berth::k8shim
