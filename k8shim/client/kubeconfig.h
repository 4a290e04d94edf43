#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "k8shim/client/cluster_config.h"

namespace berth {

// The places where credentials may be. Empty means unset.
struct ConfigSources {
  std::string kubeconfig_flag;
  std::string kubeconfig_variable;  // $KUBECONFIG
  std::string home;
  std::string context;       // In place of the current one.
  std::string service_host;  // $KUBERNETES_SERVICE_HOST
  std::string service_port;
  std::string service_account_dir = "/var/run/secrets/kubernetes.io/serviceaccount";

  // This process's environment, with the value of --kubeconfig.
  static ConfigSources FromEnvironment(absl::string_view kubeconfig_flag);
};

// Uses the first that is set of: the flag, $KUBECONFIG, ~/.kube/config (if it exists), the pod's service account.
// Reads the files that the current context names, but runs no plugin and opens no connection. An error names the file
// and the field, and never quotes a secret.
//
//   LoadClusterConfig(ConfigSources::FromEnvironment(absl::GetFlag(FLAGS_kubeconfig)))
absl::StatusOr<ClusterConfig> LoadClusterConfig(const ConfigSources& sources);

}  // namespace berth
