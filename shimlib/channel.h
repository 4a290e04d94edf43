#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "shimlib/core_tls.h"

namespace grpc {
class Channel;
}

namespace berth {

// For one try to reach the core, with the certificates as they are now. Unavailable if they cannot be read.
absl::StatusOr<std::shared_ptr<grpc::Channel>> NewChannel(const std::string& address, const CoreTls& tls);

}  // namespace berth
