#include "k8shim/client/credential_files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace berth {

absl::StatusOr<std::string> ReadCredentialFile(const std::string& path) {
  const auto failure = [&path] {
    const int error = errno;
    return absl::Status(error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition,
                        absl::StrCat("cannot read ", path, ": ", std::generic_category().message(error)));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return failure();
  std::string text;
  std::array<char, 4096> buffer{};
  while (std::feof(file.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (std::ferror(file.get()) != 0) return failure();
    if (text.size() > kMaxCredentialFileBytes) {
      return absl::InvalidArgumentError(absl::StrCat(path, " is larger than ", kMaxCredentialFileBytes >> 20, " MiB"));
    }
  }
  return std::string(absl::StripPrefix(text, "\uFEFF"));
}

absl::StatusOr<std::string> CleanToken(absl::string_view token) {
  token = absl::StripAsciiWhitespace(token);
  if (token.empty()) return absl::InvalidArgumentError("the token is empty");
  if (std::ranges::any_of(token, absl::ascii_iscntrl)) {
    return absl::InvalidArgumentError("the token holds a line break or another control character");
  }
  return std::string(token);
}

absl::StatusOr<std::string> ReadTokenFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadCredentialFile(path);
  if (!text.ok()) return text;
  absl::StatusOr<std::string> token = CleanToken(*text);
  if (!token.ok()) return absl::InvalidArgumentError(absl::StrCat(path, ": ", token.status().message()));
  return token;
}

bool HoldsPem(absl::string_view text) {
  return absl::StrContains(text, "-----BEGIN ") && absl::StrContains(text, "-----END ");
}

}  // namespace berth
