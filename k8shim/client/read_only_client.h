#pragma once

#include <memory>

#include "k8shim/client/api_client.h"
#include "k8shim/client/event_loop.h"

namespace berth {

// Passes GET requests on to `client`. Any other ends with 403 and never leaves the process.
std::unique_ptr<ApiClient> MakeReadOnly(EventLoop& loop, std::unique_ptr<ApiClient> client);

}  // namespace berth
