#pragma once

#include <string>
#include <vector>

#include "common/http_message.h"
#include "common/json_writer.h"
#include "core/rest/answers.h"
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

}  // namespace berth
