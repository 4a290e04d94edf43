// The flags that say who may reach the core, and how.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "common/host_port.h"
#include "common/tls.h"
#include "core/access/http_guard.h"

namespace berth {

struct Access {
  TlsFiles grpc_tls;  // Empty for plaintext.
  std::optional<TlsContext> http_tls;
  HttpGuard http_guard;
};

// For servers on these addresses. An error names the flag, or the file that cannot be used.
absl::StatusOr<Access> ReadAccessFlags(const HostPort& grpc, const HostPort& http);

}  // namespace berth
