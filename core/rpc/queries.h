#pragma once

#include "absl/status/status.h"
#include "berth/v1/query.pb.h"
#include "core/host/host.h"

// The answers of berth.v1.Query. For the engine's thread.
namespace berth {

absl::Status Answer(const Host& host, const v1::ExplainRequest& request, v1::Explanation& out);
absl::Status Answer(const Host& host, const v1::GetPartitionRequest& request, v1::Partition& out);

}  // namespace berth
