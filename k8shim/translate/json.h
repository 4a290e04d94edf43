#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"

namespace simdjson::dom {
class element;
class parser;
}  // namespace simdjson::dom

namespace berth::k8shim {

// A view of a JSON value, valid as long as its document. Reading never fails: what is missing, null or of another type
// reads as empty, which is what Kubernetes means by leaving a field out.
class Json {
 public:
  Json() = default;
  explicit Json(const simdjson::dom::element& element);

  [[nodiscard]] bool present() const { return present_; }
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_object() const;
  Json operator[](absl::string_view key) const;

  [[nodiscard]] absl::string_view Text() const;
  [[nodiscard]] std::string String() const { return std::string(Text()); }
  // A string's text, or any other value as JSON.
  [[nodiscard]] std::string Literal() const;
  [[nodiscard]] int64_t Int() const;
  [[nodiscard]] bool Bool() const;
  [[nodiscard]] absl::InlinedVector<Json, 4> Items() const;
  [[nodiscard]] absl::InlinedVector<std::pair<absl::string_view, Json>, 4> Members() const;

 private:
  [[nodiscard]] simdjson::dom::element Element() const;

  // The element's bytes, which keeps simdjson's large header out of this one.
  std::array<uintptr_t, 2> element_{};
  bool present_ = false;
};

// Owns parsed text. Its root is not present if the text is not JSON.
class JsonDocument {
 public:
  explicit JsonDocument(absl::string_view text);
  ~JsonDocument();
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  [[nodiscard]] Json root() const { return root_; }

 private:
  std::unique_ptr<simdjson::dom::parser> parser_;
  Json root_;
};

}  // namespace berth::k8shim
