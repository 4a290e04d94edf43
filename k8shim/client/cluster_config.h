#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"

namespace berth {

// Where the API server is, and how to recognise it.
struct ServerConfig {
  std::string url;     // Scheme, host, and any port and path prefix. No trailing slash.
  std::string ca_pem;  // Empty for the system's authorities.
  bool insecure_skip_tls_verify = false;
  std::string tls_server_name;
  std::string proxy_url;  // Empty to obey the proxy environment variables.
};

// A program that prints an ExecCredential.
struct ExecConfig {
  std::string api_version;
  std::string command;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  std::string install_hint;
  bool provide_cluster_info = false;
  std::string cluster_config_json;  // The cluster's client.authentication.k8s.io/exec extension, if it has one.
  absl::Duration timeout = absl::Seconds(60);
};

// Who we are. It holds secrets: never log it.
struct UserConfig {
  std::string token;
  std::string token_file;  // Read again as it rotates. It beats `token`.
  std::string certificate_pem;
  std::string key_pem;
  std::string certificate_file;  // Where the two above came from, if from files, which rotate too.
  std::string key_file;
  std::string basic_auth;                                          // "name:password"
  std::optional<ExecConfig> exec;                                  // Set only if nothing above is.
  std::vector<std::pair<std::string, std::string>> impersonation;  // Impersonate-* headers.
};

struct ClusterConfig {
  ServerConfig server;
  UserConfig user;
  std::string default_namespace = "default";  // The context's, or in a cluster the pod's own.
  std::string origin;                         // Where all this was found, for messages.
};

}  // namespace berth
