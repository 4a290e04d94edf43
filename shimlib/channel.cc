#include "shimlib/channel.h"

#include <grpcpp/create_channel.h>

#include "common/small_file.h"

namespace berth {
namespace {

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsOf(const CoreTls& tls) {
  if (tls.authority.empty()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions pem;
  for (const auto& [path, text] : {std::pair(&tls.authority, &pem.pem_root_certs),
                                   {&tls.certificate, &pem.pem_cert_chain},
                                   {&tls.key, &pem.pem_private_key}}) {
    absl::StatusOr<std::string> read = ReadSmallFile(*path);
    if (!read.ok()) return absl::UnavailableError(read.status().message());
    // Without an authority gRPC would trust the system's.
    if (read->empty()) return absl::UnavailableError(*path + " is empty");
    *text = *std::move(read);
  }
  return grpc::SslCredentials(pem);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> NewChannel(const std::string& address, const CoreTls& tls) {
  const auto credentials = CredentialsOf(tls);
  if (!credentials.ok()) return credentials.status();
  grpc::ChannelArguments arguments;
  // A channel of its own for each try escapes gRPC's slow backoff, and resolves the name again.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Despite its name, this is how long one try to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 3000);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 15'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Refusing what the core decided would only have it decided again on the next stream.
  arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(address, *credentials, arguments);
}

}  // namespace berth
