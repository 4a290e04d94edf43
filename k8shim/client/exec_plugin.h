#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "k8shim/client/cluster_config.h"
#include "k8shim/client/credentials.h"
#include "k8shim/client/subprocess.h"

// The two directions of the client.authentication.k8s.io protocol.
namespace berth {

// The plugin's command, with its request in KUBERNETES_EXEC_INFO.
Command ExecPluginCommand(const ExecConfig& exec, const ServerConfig& server);

struct ExecCredential {
  Credentials credentials;
  absl::Time expiry = absl::InfiniteFuture();
};

// Reads what a plugin printed. Errors do not quote it.
absl::StatusOr<ExecCredential> ParseExecCredential(const ExecConfig& exec, const std::string& output);

}  // namespace berth
