#include "k8shim/client/credential_files.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/small_file.h"

namespace berth {

absl::StatusOr<std::string> CleanToken(absl::string_view token) {
  token = absl::StripAsciiWhitespace(token);
  if (token.empty()) return absl::InvalidArgumentError("the token is empty");
  if (std::ranges::any_of(token, absl::ascii_iscntrl)) {
    return absl::InvalidArgumentError("the token holds a line break or another control character");
  }
  return std::string(token);
}

absl::StatusOr<std::string> ReadTokenFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadSmallFile(path);
  if (!text.ok()) return text;
  absl::StatusOr<std::string> token = CleanToken(*text);
  if (!token.ok()) return absl::InvalidArgumentError(absl::StrCat(path, ": ", token.status().message()));
  return token;
}

bool HoldsPem(absl::string_view text) {
  return absl::StrContains(text, "-----BEGIN ") && absl::StrContains(text, "-----END ");
}

}  // namespace berth
