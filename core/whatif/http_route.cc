#include "core/whatif/http_route.h"

#include <google/protobuf/util/json_util.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "berth/v1/what_if.pb.h"
#include "common/json_writer.h"
#include "common/utf8.h"
#include "core/rpc/item_reader.h"

namespace berth::whatif {
namespace {

constexpr size_t kPartitionStep = 3;

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
      return 400;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kOutOfRange:
      return 422;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    default:
      return 503;
  }
}

HttpResponse Failure(int status, absl::string_view message, HttpFields headers = {}) {
  JsonWriter json;
  json.BeginObject().Key("status_code").Int(status).Key("message").String(message).EndObject();
  return {.status = status, .headers = std::move(headers), .body = json.Take()};
}

}  // namespace

bool IsWhatIf(const HttpRequest& request) {
  const std::vector<std::string>& path = request.path;
  return path.size() == kPartitionStep + 2 && path[0] == "ws" && path[1] == "v1" && path[2] == "partition" &&
         path.back() == "what-if";
}

HttpResponse AnswerOverHttp(Desk& desk, const HttpRequest& request) {
  if (request.method != "POST") return Failure(405, "send the question with POST", {{"Allow", "POST"}});
  // A page of another site may send this type only with a permission that is never given.
  if (!absl::StartsWithIgnoreCase(request.Header("content-type").value_or(""), "application/json"))
    return Failure(415, "the Content-Type must be application/json");
  v1::WhatIfQuestion asked;
  if (const auto parsed = google::protobuf::util::JsonStringToMessage(request.body, &asked); !parsed.ok())
    return Failure(400, absl::StrCat("the body is no WhatIfQuestion: ", Shorten(parsed.message().ToString())));
  asked.set_partition(RepairUtf8(request.path[kPartitionStep]));
  v1::WhatIfAnswer answer;
  if (const absl::Status status = desk.Ask(asked, answer); !status.ok())
    return Failure(HttpStatusOf(status.code()), status.message());
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  HttpResponse response;
  if (const auto printed = google::protobuf::util::MessageToJsonString(answer, &response.body, options); !printed.ok())
    return Failure(500, printed.message().ToString());
  return response;
}

}  // namespace berth::whatif
