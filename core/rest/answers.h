#pragma once

#include <string>

#include "common/http_message.h"
#include "common/json_writer.h"

namespace berth {

inline HttpResponse JsonAnswer(std::string body, int status = 200) {
  return {.status = status, .content_type = "application/json; charset=UTF-8", .body = std::move(body)};
}

inline HttpResponse ErrorAnswer(int status, absl::string_view message) {
  JsonWriter json;
  json.BeginObject().Key("status_code").Int(status).Key("message").String(message);
  return JsonAnswer(json.Key("description").String(message).EndObject().Take(), status);
}

}  // namespace berth
