#pragma once

#include "common/json_writer.h"
#include "core/host/host_reader.h"

namespace berth {

// YuniKorn's nine health checks, worked out afresh from the state of every partition.
void WriteHealth(JsonWriter& json, HostReader& host);

}  // namespace berth
