#pragma once

#include <memory>

#include "core/host/host.h"
#include "core/rpc/stream_handler.h"

namespace berth {

// Serves one call of berth.v1.Scheduler.Schedule. The host and the stream must outlive the handler.
std::unique_ptr<StreamHandler> MakeScheduleHandler(Host& host, Stream& stream);

}  // namespace berth
