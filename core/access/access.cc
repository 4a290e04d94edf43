#include "core/access/access.h"

#include "absl/flags/flag.h"
#include "common/logging.h"
#include "common/loopback.h"

ABSL_FLAG(std::string, tls_cert, "", "The PEM certificate for gRPC, which then needs mutual TLS.");
ABSL_FLAG(std::string, tls_key, "", "That certificate's PEM key.");
ABSL_FLAG(std::string, tls_client_ca, "",
          "The PEM authority of clients' certificates. Their common name is partition:NAME, or partition:* for all.");
ABSL_FLAG(bool, allow_plaintext, false, "Serve gRPC beyond loopback without TLS. Whoever reaches it can evict pods.");
ABSL_FLAG(std::string, http_tls_cert, "", "The PEM certificate for HTTP, which then needs TLS.");
ABSL_FLAG(std::string, http_tls_key, "", "That certificate's PEM key.");
ABSL_FLAG(std::string, http_token_file, "",
          "A file of tokens, one to a line. HTTP then needs one for all but /healthz and the UI's own files.");
ABSL_FLAG(std::vector<std::string>, websocket_origins, {},
          "Other origins whose pages may open WebSockets, separated by commas, as in https://ops.example.com.");

namespace berth {
namespace {

absl::StatusOr<TlsFiles> ReadGrpcFlags(const HostPort& address) {
  const std::string authority = absl::GetFlag(FLAGS_tls_client_ca);
  TlsFiles files{absl::GetFlag(FLAGS_tls_cert), absl::GetFlag(FLAGS_tls_key), {authority}};
  if (authority.empty() != files.certificate.empty() || authority.empty() != files.key.empty()) {
    return absl::InvalidArgumentError("--tls-cert, --tls-key and --tls-client-ca go together");
  }
  if (authority.empty()) {
    if (IsLoopback(address.host) || absl::GetFlag(FLAGS_allow_plaintext)) return TlsFiles();
    return absl::InvalidArgumentError("--listen " + address.ToString() +
                                      " is beyond loopback: give --tls-cert, --tls-key and --tls-client-ca, or else "
                                      "--allow-plaintext");
  }
  // gRPC would not say which file is at fault.
  if (absl::Status usable = TlsContext::Load(files).status(); !usable.ok()) return usable;
  return files;
}

}  // namespace

absl::StatusOr<Access> ReadAccessFlags(const HostPort& grpc, const HostPort& http) {
  const absl::StatusOr<TlsFiles> grpc_tls = ReadGrpcFlags(grpc);
  if (!grpc_tls.ok()) return grpc_tls.status();
  Access access{.grpc_tls = *grpc_tls,
                .http_guard = {absl::GetFlag(FLAGS_http_token_file), absl::GetFlag(FLAGS_websocket_origins)}};
  if (const absl::Status usable = access.http_guard.Check(); !usable.ok()) {
    return absl::InvalidArgumentError("--http-token-file: " + std::string(usable.message()));
  }
  const TlsFiles files{absl::GetFlag(FLAGS_http_tls_cert), absl::GetFlag(FLAGS_http_tls_key)};
  if (files.certificate.empty() != files.key.empty()) {
    return absl::InvalidArgumentError("--http-tls-cert and --http-tls-key go together");
  }
  if (!files.certificate.empty()) {
    const absl::StatusOr<TlsContext> context = TlsContext::Load(files);
    if (!context.ok()) return context.status();
    access.http_tls = *context;
  }
  if (access.http_guard.token_file.empty() && !IsLoopback(http.host)) {
    LogWarning("whoever reaches %s can read the cluster's state; --http-token-file prevents that", http.ToString());
  }
  return access;
}

}  // namespace berth
