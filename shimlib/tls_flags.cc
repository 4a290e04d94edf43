#include "shimlib/tls_flags.h"

#include "absl/flags/flag.h"
#include "common/loopback.h"
#include "common/tls.h"

ABSL_FLAG(std::string, core_ca, "", "The PEM authority of the core's certificate, for mutual TLS.");
ABSL_FLAG(std::string, core_cert, "", "The PEM certificate to show the core. Its common name is partition:NAME.");
ABSL_FLAG(std::string, core_key, "", "That certificate's PEM key.");
ABSL_FLAG(bool, allow_plaintext, false, "Reach a core beyond loopback without TLS.");

namespace berth {

absl::StatusOr<CoreTls> ReadTlsFlags(const HostPort& core) {
  CoreTls tls{absl::GetFlag(FLAGS_core_ca), absl::GetFlag(FLAGS_core_cert), absl::GetFlag(FLAGS_core_key)};
  if (tls.authority.empty() != tls.certificate.empty() || tls.authority.empty() != tls.key.empty()) {
    return absl::InvalidArgumentError("--core-ca, --core-cert and --core-key go together");
  }
  if (tls.authority.empty()) {
    if (IsLoopback(core.host) || absl::GetFlag(FLAGS_allow_plaintext)) return tls;
    return absl::InvalidArgumentError("--core " + core.ToString() +
                                      " is beyond loopback: give --core-ca, --core-cert and --core-key, or else "
                                      "--allow-plaintext");
  }
  // gRPC would not say which file is at fault.
  absl::Status usable = TlsContext::Load({tls.certificate, tls.key, {tls.authority}}).status();
  if (!usable.ok()) return usable;
  return tls;
}

}  // namespace berth
