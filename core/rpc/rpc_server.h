#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "common/host_port.h"
#include "common/tls.h"
#include "core/host/host_reader.h"
#include "core/whatif/desk.h"

namespace berth {

// Serves berth.v1 and si.v1, with reflection and health, and runs the engine's thread, until it is destroyed.
class RpcServer {
 public:
  // From here on the host, which must outlive the server, may be reached only through reader().
  // The error, such as a port in use, names the address. With a certificate, `tls` has one authority for clients.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const HostPort& address, const TlsFiles& tls, Host& host,
                                                          events::Service& history);

  virtual ~RpcServer() = default;

  // With the real port, if 0 was asked for.
  [[nodiscard]] virtual const HostPort& address() const = 0;
  virtual HostReader& reader() = 0;
  virtual whatif::Desk& what_if() = 0;
  // Returns once the new file governs the partitions. Safe on any thread but the engine's.
  virtual void SetConfigFile(const std::shared_ptr<const Config>& file) = 0;
};

}  // namespace berth
