#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "berth/v1/model.pb.h"
#include "core/model/inputs.h"

namespace berth {

// The limits that proto/berth/v1/model.proto states.
inline constexpr size_t kMaxTextBytes = 512;
inline constexpr size_t kMaxPathBytes = 4096;
inline constexpr size_t kMaxResources = 64;
inline constexpr size_t kMaxEntries = 4096;
inline constexpr size_t kMaxRules = 256;
inline constexpr size_t kMaxConstraintParts = 65536;

// At most kMaxTextBytes of valid UTF-8 text, ending between characters.
std::string Shorten(absl::string_view text);

// Checks and converts the fields of one item. It keeps the first problem, which names the field; after one, the
// values that it returns mean nothing.
class ItemReader {
 public:
  using TextMap = google::protobuf::Map<std::string, std::string>;

  std::string Text(absl::string_view field, const std::string& text);
  std::string Path(absl::string_view field, const std::string& text);
  // Text that must not be empty.
  std::string Name(absl::string_view field, const std::string& text);
  std::string Scope(const std::string& text) { return text.empty() ? "default" : Text("namespace", text); }
  Labels ReadLabels(absl::string_view field, const TextMap& labels);

  NodeSpec ReadNode(const v1::Node& node);
  ApplicationSpec ReadApplication(const v1::Application& application);
  BudgetSpec ReadBudget(const v1::Budget& budget);
  NamedAmounts ReadRequest(const TextMap& resources, absl::string_view field = "resources") {
    return ReadAmounts(field, resources, Rounding::kUp);
  }
  std::optional<TaintEffect> ReadEffect(absl::string_view field, v1::Taint::Effect effect);
  std::vector<Requirement> ReadRequirements(absl::string_view field,
                                            const google::protobuf::RepeatedPtrField<v1::Requirement>& requirements);
  std::vector<TokenSpec> ReadTokens(const google::protobuf::RepeatedPtrField<v1::Token>& tokens);

  // These three return whether all is well.
  bool Require(bool holds, absl::string_view field, absl::string_view problem);
  bool AtMost(absl::string_view field, size_t count, size_t limit, absl::string_view unit);
  // Towards kMaxConstraintParts.
  bool CountParts(absl::string_view field, size_t more);

  [[nodiscard]] bool ok() const { return problem_.empty(); }
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  enum class Rounding : uint8_t { kUp, kDown };

  NamedAmounts ReadAmounts(absl::string_view field, const TextMap& quantities, Rounding rounding);
  NamedAmounts ReadQuota(absl::string_view field, const TextMap& quantities);

  std::string problem_;
  size_t constraint_parts_ = 0;
};

}  // namespace berth
