#include "core/config/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace berth {
namespace {

constexpr size_t kLongestQueueName = 64;

bool IsMadeOf(absl::string_view name, absl::string_view punctuation) {
  return !name.empty() &&
         std::ranges::all_of(name, [&](char c) { return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c); });
}

bool IsAccountName(absl::string_view name, absl::string_view punctuation) {
  return IsMadeOf(name, punctuation) && (name[0] == '_' || absl::ascii_isalpha(name[0]));
}

}  // namespace

bool IsQueueName(absl::string_view name) { return name.size() <= kLongestQueueName && IsMadeOf(name, "_:#/@-"); }
bool IsAbsolutePath(absl::string_view path) { return path == "root" || absl::StartsWith(path, "root."); }
bool IsUserName(absl::string_view name) { return IsAccountName(absl::StripSuffix(name, "$"), ":#/_.@-"); }
bool IsGroupName(absl::string_view name) { return IsAccountName(name, ":_.-"); }
bool IsAclUserName(absl::string_view name) { return IsAccountName(absl::StripSuffix(name, "$"), "_.@-"); }
bool IsAclGroupName(absl::string_view name) { return IsAccountName(name, "_-"); }

}  // namespace berth
