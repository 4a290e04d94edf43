#pragma once

#include "absl/status/statusor.h"
#include "common/http_message.h"
#include "eventsvc/query.h"

namespace berth {

// The error names the parameter that is unknown, repeated or malformed.
absl::StatusOr<events::Query> ReadEventQuery(const HttpFields& parameters);

}  // namespace berth
