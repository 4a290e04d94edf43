#include "k8shim/client/api_status.h"

#include "absl/strings/ascii.h"
#include "k8shim/client/wire_json.h"
#include "k8shim/client/wire_values.h"

namespace berth {

absl::string_view TextAt(const simdjson::dom::element& root, const char* pointer) {
  std::string_view text;
  if (root.at_pointer(pointer).get(text) != simdjson::SUCCESS) return {};
  return {text.data(), text.size()};
}

void ReadStatus(const simdjson::dom::element& status, ApiResult& result) {
  result.reason = std::string(TextAt(status, "/reason"));
  result.message = std::string(TextAt(status, "/message"));
  if (simdjson::dom::array causes; status.at_pointer("/details/causes").get(causes) == simdjson::SUCCESS) {
    for (const simdjson::dom::element cause : causes) result.causes.emplace_back(TextAt(cause, "/reason"));
  }
  int64_t seconds = 0;
  if (!result.retry_after && status.at_pointer("/details/retryAfterSeconds").get(seconds) == simdjson::SUCCESS &&
      seconds > 0) {
    result.retry_after = absl::Seconds(seconds);
  }
}

void ReadFailureBody(ApiResult& result) {
  constexpr size_t kLongestExcerpt = 256;
  if (const std::optional<absl::string_view> message = wire::Unwrap(result.body)) {
    JsonWriter json;
    wire::WriteStatusAsJson(*message, json);
    result.body = json.Take();
  }
  simdjson::dom::parser parser;
  simdjson::dom::element status;
  if (parser.parse(result.body).get(status) == simdjson::SUCCESS && TextAt(status, "/kind") == "Status") {
    ReadStatus(status, result);
  } else {
    result.message = std::string(absl::StripAsciiWhitespace(result.body).substr(0, kLongestExcerpt));
  }
}

}  // namespace berth
