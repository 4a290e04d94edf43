// The flags --core-ca, --core-cert, --core-key and --allow-plaintext, which are the same in every shim.
#pragma once

#include "absl/status/statusor.h"
#include "common/host_port.h"
#include "shimlib/core_tls.h"

namespace berth {

// An error names the flag, or the file that cannot be used.
absl::StatusOr<CoreTls> ReadTlsFlags(const HostPort& core);

}  // namespace berth
