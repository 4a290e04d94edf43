#include "k8shim/client/api_message.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace berth {

std::string ApiPath(std::initializer_list<absl::string_view> segments) {
  std::string path;
  for (const absl::string_view segment : segments) absl::StrAppend(&path, "/", EscapeUrlPart(segment));
  return path;
}

std::string EscapeUrlPart(absl::string_view text) {
  const bool navigates = text == "." || text == "..";
  std::string escaped;
  escaped.reserve(text.size());
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '~' || (c == '.' && !navigates)) {
      escaped += c;
    } else {
      absl::StrAppendFormat(&escaped, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return escaped;
}

std::string ApiResult::ToString() const {
  if (outcome == Outcome::kNotSent) return "not sent: " + message;
  if (outcome == Outcome::kNoAnswer) return "no answer: " + message;
  return absl::StrCat(code, reason.empty() ? "" : " ", reason, message.empty() ? "" : ": ", message);
}

}  // namespace berth
