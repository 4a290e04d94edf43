#include "common/http_message.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace berth {
namespace {

using TextPair = std::pair<absl::string_view, absl::string_view>;

TextPair SplitAt(absl::string_view text, char separator) { return absl::StrSplit(text, absl::MaxSplits(separator, 1)); }

std::optional<absl::string_view> Find(const HttpFields& fields, absl::string_view wanted) {
  for (const auto& [name, value] : fields) {
    if (name == wanted) return value;
  }
  return std::nullopt;
}

bool PercentDecode(absl::string_view text, std::string& decoded) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i];
    } else if (i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) && absl::ascii_isxdigit(text[i + 2])) {
      decoded += absl::HexStringToBytes(text.substr(i + 1, 2));
      i += 2;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<absl::string_view> HttpRequest::Query(absl::string_view name) const { return Find(query, name); }

std::optional<absl::string_view> HttpRequest::Header(absl::string_view lower_case_name) const {
  return Find(headers, lower_case_name);
}

HttpResponse HttpResponse::Json(int status, std::string body) { return {.status = status, .body = std::move(body)}; }

HttpResponse HttpResponse::Text(int status, std::string body) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(body)};
}

absl::Status ParseHttpTarget(absl::string_view target, HttpRequest& request) {
  if (!absl::StartsWith(target, "/")) return absl::InvalidArgumentError("the request's path must start with /");
  const auto [path, query] = SplitAt(target, '?');
  bool valid = true;
  for (const absl::string_view segment : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    valid = valid && PercentDecode(segment, request.path.emplace_back());
  }
  const std::string spaced = absl::StrReplaceAll(query, {{"+", " "}});
  for (const absl::string_view parameter : absl::StrSplit(spaced, '&', absl::SkipEmpty())) {
    const auto [name, value] = SplitAt(parameter, '=');
    auto& decoded = request.query.emplace_back();
    valid = valid && PercentDecode(name, decoded.first) && PercentDecode(value, decoded.second);
  }
  return valid ? absl::OkStatus() : absl::InvalidArgumentError("a % in the URL is not followed by two hex digits");
}

bool AcceptsGzip(absl::string_view accept_encoding) {
  bool accepts_any = false;
  for (const absl::string_view entry : absl::StrSplit(accept_encoding, ',')) {
    const auto [padded_coding, parameter] = SplitAt(entry, ';');
    const absl::string_view coding = absl::StripAsciiWhitespace(padded_coding);
    double weight = 1;
    const bool wanted = parameter.empty() || (absl::SimpleAtod(SplitAt(parameter, '=').second, &weight) && weight > 0);
    if (absl::EqualsIgnoreCase(coding, "gzip")) return wanted;
    if (coding == "*") accepts_any = wanted;
  }
  return accepts_any;
}

}  // namespace berth
