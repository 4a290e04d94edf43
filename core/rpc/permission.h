#pragma once

#include <grpcpp/server_context.h>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace berth {

// PermissionDenied unless the call is plaintext, or its certificate's common name is "partition:" and then this
// partition or "*". Empty means "default".
absl::Status CheckPermission(const grpc::ServerContext& call, absl::string_view partition);

inline constexpr absl::string_view kEveryPartition = "*";

}  // namespace berth
