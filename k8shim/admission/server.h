#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/http_server.h"
#include "k8shim/admission/review.h"

namespace berth::k8shim::admission {

// Empty if the flags --webhook, --webhook-cert and --webhook-key make sense.
[[nodiscard]] std::string FindFlagMistake();

// Serves as those flags say, until destroyed. Null without --webhook. It needs no core, lease or API server.
absl::StatusOr<std::unique_ptr<HttpServer>> StartWebhook(const Routing& routing);

}  // namespace berth::k8shim::admission
