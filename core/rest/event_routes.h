#pragma once

#include "core/rest/routes.h"

namespace berth {

HttpResponse GetEventBatch(const Call& call);
// Lines of JSON, or the same as a WebSocket's messages.
HttpResponse GetEventStream(const Call& call);

}  // namespace berth
