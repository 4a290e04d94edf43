#pragma once

#include <simdjson.h>

#include "absl/strings/string_view.h"
#include "k8shim/client/api_message.h"

namespace berth {

// The string at a JSON pointer such as "/metadata/name"; empty if there is none.
absl::string_view TextAt(const simdjson::dom::element& root, const char* pointer);

// Copies reason, message, causes and any suggested delay from a Kubernetes Status into `result`.
void ReadStatus(const simdjson::dom::element& status, ApiResult& result);

// The same for the body of a failed request. If that is no Status, as from a proxy, its start becomes the message.
void ReadFailureBody(ApiResult& result);

}  // namespace berth
