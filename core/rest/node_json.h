#pragma once

#include "common/json_writer.h"
#include "core/model/state.h"

namespace berth {

// A declared node with its allocations, ours and foreign ones, as YuniKorn's REST API shows it.
void WriteNode(JsonWriter& json, const State& state, absl::string_view partition, NodeId id);

}  // namespace berth
