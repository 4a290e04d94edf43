#include "common/flags.h"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/version.h"

namespace berth {
namespace {

constexpr int kUsageExitCode = 2;
constexpr size_t kHelpWidth = 100;

std::string Hyphenate(absl::string_view name) { return absl::StrReplaceAll(name, {{"_", "-"}}); }

// By their spelling on the command line. Abseil's own flags belong to its parser, which is not used.
std::map<std::string, absl::CommandLineFlag*> OurFlags() {
  std::map<std::string, absl::CommandLineFlag*> flags;
  for (const auto& [name, flag] : absl::GetAllFlags()) {
    if (!absl::StrContains(flag->Filename(), "absl/")) flags[absl::StrCat("--", Hyphenate(name))] = flag;
  }
  return flags;
}

std::string Quote(absl::string_view text) { return absl::StrCat("\"", absl::Utf8SafeCHexEscape(text), "\""); }

std::string IndentAndWrap(absl::string_view text) {
  std::string result;
  std::string line;
  for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty())) {
    if (!line.empty() && line.size() + 1 + word.size() > kHelpWidth) {
      absl::StrAppend(&result, line, "\n");
      line.clear();
    }
    absl::StrAppend(&line, line.empty() ? "      " : " ", word);
  }
  return absl::StrCat(result, line, "\n");
}

}  // namespace

absl::Status SetFlags(int argc, const char* const* argv) {
  const auto flags = OurFlags();
  const std::span<const char* const> words(argv, static_cast<size_t>(argc));
  for (size_t i = 1; i < words.size(); ++i) {
    const absl::string_view word = words[i];
    if (word == "--help" || word == "-h") return absl::CancelledError("help");
    if (word == "--version") return absl::CancelledError("version");
    if (!absl::StartsWith(word, "-")) {
      return absl::InvalidArgumentError(absl::StrCat("unexpected argument ", Quote(word)));
    }
    const size_t equals = word.find('=');
    const std::string name(word.substr(0, equals));
    const auto found = flags.find(name);
    if (found == flags.end()) {
      const std::string meant = Hyphenate(absl::StartsWith(name, "--") ? name : "-" + name);
      const std::string hint = flags.contains(meant) ? absl::StrCat("; did you mean ", meant, "?") : "";
      return absl::InvalidArgumentError(absl::StrCat("unknown flag ", Quote(name), hint));
    }

    absl::string_view value;
    if (equals != absl::string_view::npos) {
      value = word.substr(equals + 1);
    } else if (found->second->IsOfType<bool>()) {
      value = "true";
    } else if (i + 1 < words.size() && !absl::StartsWith(words[i + 1], "--")) {
      value = words[++i];
    } else {
      return absl::InvalidArgumentError(absl::StrCat(name, " needs a value"));
    }

    if (std::string error; !found->second->ParseFrom(value, &error)) {
      // Abseil's preamble spells the flag with underscores. The type's own explanation, if any, follows it.
      const std::string preamble = absl::StrCat("for flag '", found->second->Name(), "'; ");
      const size_t at = error.find(preamble);
      const std::string why = at == std::string::npos ? "" : ": " + error.substr(at + preamble.size());
      return absl::InvalidArgumentError(absl::StrCat("bad value ", Quote(value), " for ", name, why));
    }
  }
  return absl::OkStatus();
}

std::string DescribeFlags() {
  std::string text;
  for (const auto& [name, flag] : OurFlags()) {
    const std::string preset = flag->DefaultValue();
    absl::StrAppend(&text, "  ", name, flag->IsOfType<bool>() ? "" : " VALUE",
                    preset.empty() ? "" : absl::StrCat("  (default: ", preset, ")"), "\n", IndentAndWrap(flag->Help()));
  }
  return absl::StrCat(text, "  --help\n", IndentAndWrap("Print this text."), "  --version\n",
                      IndentAndWrap("Print the version."));
}

void ParseFlagsOrExit(int argc, const char* const* argv, absl::string_view summary) {
  const absl::Status status = SetFlags(argc, argv);
  if (status.ok()) return;
  const absl::string_view path = argv[0];
  const absl::string_view program = path.substr(path.rfind('/') + 1);
  const bool asked = absl::IsCancelled(status);
  std::string text;
  if (!asked) {
    text = absl::StrCat(program, ": ", status.message(), "\nRun ", program, " --help to list the flags.\n");
  } else if (status.message() == "version") {
    text = absl::StrCat(program, " ", kVersion, "\n");
  } else {
    text = absl::StrCat(summary, "\n\nUsage: ", program, " [FLAGS]\n\n", DescribeFlags());
  }
  (void)std::fputs(text.c_str(), asked ? stdout : stderr);
  std::exit(asked ? EXIT_SUCCESS : kUsageExitCode);
}

}  // namespace berth
