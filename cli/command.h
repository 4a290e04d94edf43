#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "cli/arguments.h"
#include "cli/connection.h"
#include "cli/output.h"

namespace berth::cli {

struct Invocation {
  const Arguments& arguments;  // The operands are those after the command's name.
  Format format;
  Connection& connection;
};

// The exit code. An error is printed as "error: MESSAGE" and exits with 1.
using Exit = absl::StatusOr<int>;

struct Command {
  absl::string_view name;
  std::vector<absl::string_view> aliases;
  absl::string_view usage;  // What follows the name: "POD [--to NODE]".
  size_t min_operands = 0;
  size_t max_operands = 0;
  absl::string_view summary;      // One line, for the list of commands.
  absl::string_view description;  // Lines of up to 100 characters, as are the examples.
  absl::string_view examples;
  std::vector<Flag> flags;  // Besides those that every command has: -n, -o and the connection's.
  Exit (*run)(const Invocation& call) = nullptr;
};

inline constexpr Flag kAllNamespaces = {"all-namespaces", 'A', "", "Look in every namespace."};

}  // namespace berth::cli
