#include "core/config/name_filter.h"

#include <re2/re2.h>

namespace berth {

absl::Status CompileExpression(NameFilter& filter) {
  constexpr int64_t kExpressionMemory = 256 << 10;
  if (filter.expression.empty()) return absl::OkStatus();
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(kExpressionMemory);
  auto compiled = std::make_shared<const RE2>(filter.expression, options);
  if (!compiled->ok()) return absl::InvalidArgumentError(compiled->error());
  filter.matches_expression = [compiled](absl::string_view name) {
    return RE2::PartialMatch(re2::StringPiece(name.data(), name.size()), *compiled);
  };
  return absl::OkStatus();
}

}  // namespace berth
