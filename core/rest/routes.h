#pragma once

#include <string>
#include <vector>

#include "common/http_message.h"
#include "common/json_writer.h"
#include "core/rest/history.h"
#include "core/rest/partition_reader.h"

namespace berth {

// One request, as the function that answers its route sees it. If a read fails, that answer is replaced by a 503.
struct Call {
  const HttpRequest& request;
  HostReader& host;
  const History& history;
  events::Service& events;
  std::vector<std::string> parameters;   // Those after the partition's name.
  PartitionReader* partition = nullptr;  // Set if the route names one.
};

struct Route {
  absl::string_view pattern;  // "*" stands for a parameter.
  HttpResponse (*answer)(const Call&);
  absl::string_view method = "GET";
};

// The patterns of the second kind follow "ws/v1/partition/*/".
absl::Span<const Route> CoreRoutes();
absl::Span<const Route> PartitionRoutes();

inline HttpResponse JsonAnswer(std::string body, int status = 200) {
  return {.status = status, .content_type = "application/json; charset=UTF-8", .body = std::move(body)};
}

inline HttpResponse ErrorAnswer(int status, absl::string_view message) {
  JsonWriter json;
  json.BeginObject().Key("status_code").Int(status).Key("message").String(message);
  return JsonAnswer(json.Key("description").String(message).EndObject().Take(), status);
}

}  // namespace berth
