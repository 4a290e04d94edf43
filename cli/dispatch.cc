#include "cli/dispatch.h"

#include <algorithm>
#include <cstdlib>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/version.h"

namespace berth::cli {
namespace {

constexpr int kUsageError = 2;

std::vector<Flag> CommonFlags() {
  std::vector<Flag> flags = Connection::Flags();
  flags.insert(flags.begin(), {"output", 'o', "FORMAT", "json, yaml or wide."});
  flags.push_back({"help", 'h', "", "Show this text."});
  flags.push_back({"version", 0, "", "Show the plugin's version."});
  return flags;
}

void PrintSection(absl::string_view heading, absl::string_view text) {
  if (!heading.empty()) PrintLine(heading);
  for (const absl::string_view line : absl::StrSplit(absl::StripAsciiWhitespace(text), '\n'))
    PrintLine(absl::StripTrailingAsciiWhitespace(absl::StrCat(heading.empty() ? "" : "  ", line)));
  PrintLine();
}

void PrintFlags(absl::string_view heading, const std::vector<Flag>& flags) {
  if (flags.empty()) return;
  PrintLine(heading);
  for (const Flag& flag : flags) {
    const std::string letter = flag.letter == 0 ? "" : absl::StrFormat("-%c,", flag.letter);
    PrintLine(absl::StrFormat("  %-3s %-27s %s", letter, absl::StrCat("--", flag.name, " ", flag.value), flag.help));
  }
  PrintLine();
}

void PrintHelp(const std::vector<Command>& commands) {
  PrintSection("", "Shows what the Berth scheduler is doing, and why.");
  PrintSection("Usage:", "kubectl berth COMMAND [flags]");
  std::string list;
  for (const Command& command : commands) absl::StrAppendFormat(&list, "%-10s %s\n", command.name, command.summary);
  PrintSection("Commands:", list);
  PrintFlags("Flags:", CommonFlags());
  PrintLine("For a command's own flags and examples: kubectl berth COMMAND --help");
}

void PrintHelp(const Command& command) {
  PrintSection("", command.description);
  PrintSection("Usage:", absl::StrCat("kubectl berth ", command.name, command.usage.empty() ? "" : " ", command.usage,
                                      " [flags]"));
  PrintSection("Examples:", command.examples);
  PrintFlags("Flags:", command.flags);
  PrintLine("For -n, -o, --context, --server and the other flags of every command: kubectl berth --help");
}

int Misused(absl::string_view why, const Command* command) {
  PrintNote(absl::StrCat("error: ", why));
  PrintNote(
      absl::StrCat("See 'kubectl berth ", command == nullptr ? "" : absl::StrCat(command->name, " "), "--help'."));
  return kUsageError;
}

absl::StatusOr<const Command*> Find(const std::vector<Command>& commands, absl::string_view name) {
  std::vector<absl::string_view> names;
  for (const Command& command : commands) {
    if (command.name == name || absl::c_linear_search(command.aliases, name)) return &command;
    names.push_back(command.name);
  }
  const std::optional<absl::string_view> meant = Nearest(name, names);
  return absl::NotFoundError(
      absl::StrCat("unknown command \"", name, "\"", meant ? absl::StrCat("; did you mean \"", *meant, "\"?") : ""));
}

// Removes the first operand. The same letter may be a switch in one command and take a value in another, so only the
// common flags may come before it.
absl::StatusOr<std::optional<std::string>> TakeName(std::vector<std::string>& words) {
  absl::Status problem;
  for (auto end = words.begin(); end != words.end(); ++end) {
    const absl::StatusOr<Arguments> start = Arguments::Parse({words.begin(), end + 1}, CommonFlags());
    problem = start.status();
    if (!start.ok() || start->operands().empty()) continue;
    words.erase(end);
    return start->operands().front();
  }
  if (!problem.ok()) return problem;
  return std::nullopt;
}

absl::StatusOr<Format> ReadFormat(const Arguments& arguments) {
  const std::string name = arguments.Text("output");
  if (name.empty()) return Format::kTable;
  if (name == "wide") return Format::kWide;
  if (name == "json") return Format::kJson;
  if (name == "yaml") return Format::kYaml;
  return absl::InvalidArgumentError(absl::StrCat("--output must be json, yaml or wide, not \"", name, "\""));
}

int Run(const Command& command, const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.size() < command.min_operands || absl::c_linear_search(operands, ""))
    return Misused(absl::StrCat("expected: kubectl berth ", command.name, " ", command.usage), &command);
  if (operands.size() > command.max_operands)
    return Misused(absl::StrCat("unexpected argument \"", operands[command.max_operands], "\""), &command);
  const absl::StatusOr<Format> format = ReadFormat(arguments);
  if (!format.ok()) return Misused(format.status().message(), &command);
  const absl::StatusOr<std::unique_ptr<Connection>> connection = Connection::Open(arguments);
  if (!connection.ok()) return Misused(connection.status().message(), &command);
  const Exit code = command.run({.arguments = arguments, .format = *format, .connection = **connection});
  if (!code.ok()) PrintNote(absl::StrCat("error: ", code.status().message()));
  return code.value_or(EXIT_FAILURE);
}

}  // namespace

int Dispatch(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  std::vector<std::string> rest = words;
  absl::StatusOr<std::optional<std::string>> name = TakeName(rest);
  if (name.ok() && (*name == "help" || *name == "version")) {
    rest.insert(rest.begin(), "--" + **name);
    name = TakeName(rest);
  }
  if (!name.ok()) return Misused(name.status().message(), nullptr);
  const absl::StatusOr<const Command*> found = *name ? Find(commands, **name) : nullptr;
  if (!found.ok()) return Misused(found.status().message(), nullptr);

  const Command* command = *found;
  std::vector<Flag> flags = CommonFlags();
  if (command != nullptr) flags.insert(flags.begin(), command->flags.begin(), command->flags.end());
  const absl::StatusOr<Arguments> arguments = Arguments::Parse(rest, flags);
  if (!arguments.ok()) return Misused(arguments.status().message(), command);
  if (arguments->Switch("version")) {
    PrintLine(absl::StrCat("kubectl-berth ", kVersion));
  } else if (command == nullptr) {
    PrintHelp(commands);
  } else if (arguments->Switch("help")) {
    PrintHelp(*command);
  } else {
    return Run(*command, *arguments);
  }
  return EXIT_SUCCESS;
}

}  // namespace berth::cli
