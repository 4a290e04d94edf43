#include "core/access/http_guard.h"

#include <openssl/crypto.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/small_file.h"
#include "core/rest/answers.h"

namespace berth {
namespace {

constexpr size_t kShortestToken = 16;

absl::StatusOr<std::vector<std::string>> ReadTokens(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadSmallFile(path);
  if (!text.ok()) return text.status();
  std::vector<std::string> tokens = absl::StrSplit(*text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  for (std::string& token : tokens) absl::StripAsciiWhitespace(&token);
  const auto is_sound = [](const std::string& token) {
    return token.size() >= kShortestToken && std::ranges::all_of(token, absl::ascii_isgraph);
  };
  if (!tokens.empty() && std::ranges::all_of(tokens, is_sound)) return tokens;
  return absl::InvalidArgumentError(path + " must hold tokens of 16 or more printable ASCII characters, one to a line");
}

// The API server's proxy removes the Authorization header.
absl::string_view TokenOf(const HttpRequest& request) {
  if (const std::optional<absl::string_view> own = request.Header("x-berth-token")) return *own;
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header = request.Header("authorization").value_or("");
  return absl::StartsWithIgnoreCase(header, kScheme) ? absl::StripAsciiWhitespace(header.substr(kScheme.size())) : "";
}

bool IsAmong(absl::string_view shown, const std::vector<std::string>& tokens) {
  return std::ranges::any_of(tokens, [&](const std::string& token) {
    return token.size() == shown.size() && CRYPTO_memcmp(token.data(), shown.data(), token.size()) == 0;
  });
}

// Browsers let any page open a WebSocket, but say which page it is.
bool IsForeignWebSocket(const HttpRequest& request, const std::vector<std::string>& allowed) {
  const std::optional<absl::string_view> origin = request.Header("origin");
  if (!origin || !request.Header("upgrade")) return false;
  const auto matches = [&](const std::string& other) { return absl::EqualsIgnoreCase(*origin, other); };
  const std::string host(request.Header("host").value_or(""));
  return !matches("http://" + host) && !matches("https://" + host) && std::ranges::none_of(allowed, matches);
}

}  // namespace

absl::Status HttpGuard::Check() const {
  return token_file.empty() ? absl::OkStatus() : ReadTokens(token_file).status();
}

std::optional<HttpResponse> HttpGuard::Refuse(const HttpRequest& request) const {
  if (IsForeignWebSocket(request, websocket_origins)) {
    return ErrorAnswer(403, "A page of another origin may open a WebSocket only if --websocket-origins lists it");
  }
  if (token_file.empty() || request.path == std::vector<std::string>{"healthz"}) return std::nullopt;
  const absl::StatusOr<std::vector<std::string>> tokens = ReadTokens(token_file);
  if (!tokens.ok()) return ErrorAnswer(503, "The core's --http-token-file holds no usable token");
  if (IsAmong(TokenOf(request), *tokens)) return std::nullopt;
  HttpResponse refusal = ErrorAnswer(401, TokenOf(request).empty() ? "The core needs a token" : "The token is wrong");
  refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
  return refusal;
}

}  // namespace berth
