#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace berth::cli {

struct Flag {
  absl::string_view name;   // Without hyphens.
  char letter = 0;          // 0 if it has no short form.
  absl::string_view value;  // What help calls its value, such as "FILE". Empty for a switch.
  absl::string_view help;
};

// A command line, read as kubectl reads its own: flags anywhere, `-n x`, `-nx`, `-n=x`, `--namespace x`,
// `--namespace=x`, `-Af`, `--follow=false`, and only operands after `--`.
class Arguments {
 public:
  // InvalidArgument names a flag that is unknown or lacks its value.
  static absl::StatusOr<Arguments> Parse(const std::vector<std::string>& words, const std::vector<Flag>& flags);

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

  // Flags are named in full. Of one that is repeated, the last counts, except in All.
  [[nodiscard]] bool Has(absl::string_view name) const { return !All(name).empty(); }
  [[nodiscard]] bool Switch(absl::string_view name) const { return Text(name) == "true"; }
  [[nodiscard]] std::string Text(absl::string_view name, absl::string_view otherwise = "") const;
  [[nodiscard]] std::vector<std::string> All(absl::string_view name) const;
  // Neither is negative. A duration is "90s", "1h30m" or a number of seconds. Errors name the flag.
  [[nodiscard]] absl::StatusOr<int64_t> Count(absl::string_view name, int64_t otherwise) const;
  [[nodiscard]] absl::StatusOr<absl::Duration> Duration(absl::string_view name, absl::Duration otherwise) const;

 private:
  std::vector<std::string> operands_;
  std::vector<std::pair<std::string, std::string>> values_;
};

// The choice that `typed` is probably a slip for.
std::optional<absl::string_view> Nearest(absl::string_view typed, const std::vector<absl::string_view>& choices);

}  // namespace berth::cli
