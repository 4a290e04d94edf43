#pragma once

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "k8shim/client/cluster_config.h"
#include "k8shim/client/credentials.h"
#include "k8shim/client/event_loop.h"
#include "k8shim/client/subprocess.h"

namespace berth {

// Keeps a user's credentials fresh, by reading files again or running a plugin. Use it only on the loop's thread.
class CredentialSource {
 public:
  using Shared = std::shared_ptr<const Credentials>;
  using PluginDone = std::function<void(const absl::StatusOr<Shared>&)>;

  // `config` must outlive this.
  CredentialSource(EventLoop& loop, const ClusterConfig& config, absl::Duration reread_after, PluginDone plugin_done);

  // Null while a plugin must run first; `plugin_done` is then called, later. A plugin starts at most once a second.
  Shared Get();

  // The server refused `used`: unless newer ones are at hand, the next Get refreshes.
  void Refused(const Shared& used);

  // Has the next Get read the files again.
  void DoubtFiles();

 private:
  void ReadFiles();
  void OnPluginOutput(const absl::StatusOr<std::string>& output);

  EventLoop& loop_;
  const ClusterConfig& config_;
  absl::Duration reread_after_;
  PluginDone plugin_done_;

  Shared current_;
  absl::Duration fresh_until_ = -absl::InfiniteDuration();
  absl::Duration next_run_ = -absl::InfiniteDuration();
  Timer run_timer_;
  std::unique_ptr<Subprocess> plugin_;
};

}  // namespace berth
