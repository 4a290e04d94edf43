#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/views.h"

namespace berth::cli {

struct HistoryQuery {
  Parameters filters;
  std::optional<int64_t> after;  // An id.
  int64_t since = 0;             // Unix milliseconds.
  int64_t most = INT64_MAX;      // The newest so many.
};

// The oldest first. The listing's first page tells where the history stood.
absl::StatusOr<Listing> ReadHistory(Connection& connection, const HistoryQuery& query);

// The parts of a record's line: "APP_ALLOC", "pod/ml/train-0" and "node=n1 cpu=2".
std::string EventName(Json event);
std::string EventObject(Json event);
std::string EventDetails(Json event);

}  // namespace berth::cli
