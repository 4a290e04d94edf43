#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "cli/views.h"

namespace berth::cli {

// Hands over each object of one of the API server's collections, a page at a time.
inline absl::Status ForEachObject(Connection& connection, const std::string& path, Parameters query,
                                  absl::FunctionRef<void(Json)> take) {
  query.insert(query.end(), {{"limit", "500"}, {"continue", ""}});
  do {
    const absl::StatusOr<std::string> body = connection.Api({.path = path, .query = query});
    if (!body.ok()) return body.status();
    const Answer page(*body);
    for (const Json item : page["items"].Items()) take(item);
    query.back().second = page["metadata"]["continue"].String();
  } while (!query.back().second.empty());
  return absl::OkStatus();
}

}  // namespace berth::cli
