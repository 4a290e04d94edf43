#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "common/http_message.h"
#include "k8shim/cache/watches.h"
#include "k8shim/client/cluster_config.h"
#include "k8shim/client/counting_client.h"
#include "k8shim/client/event_loop.h"
#include "k8shim/dry_run/shadow.h"
#include "k8shim/election/fenced_client.h"
#include "k8shim/election/succession.h"
#include "k8shim/migration/pod_caller.h"
#include "k8shim/migration/support.h"
#include "k8shim/shim.h"
#include "k8shim/spark/support.h"
#include "k8shim/swm/support.h"
#include "shimlib/core_stream.h"

namespace berth::k8shim {

// A Shim connected to a real API server and core, on an event loop of its own.
class Service final : private Timers {
 public:
  struct Options {
    ClusterConfig cluster;
    std::vector<std::string> scheduler_names;
    CoreStream::Options core;
    Shim::Options shim;
    spark::Support::Options spark;
    migration::Settings migration;
    swm::Support::Options swm;
    std::optional<Succession::Options> election;  // Not for a dry run.
  };

  explicit Service(Options options);

  // Works on the calling thread until Stop, or until another shim takes over, which is an error.
  absl::Status Run();

  // These are safe on any thread.
  // Stops sending, and lets Run return once the bindings in flight have been answered and the Lease is free, or two
  // seconds have passed for each.
  void Stop();
  // Calls `answer` on Run's thread with the reason why the shim is not ready, which is empty if it is.
  void CheckReadiness(std::function<void(std::string)> answer);
  // Calls `answer` on Run's thread with the page of metrics.
  void Scrape(std::function<void(HttpResponse)> answer);
  // Only for an extender. Calls `answer` on Run's thread with what kube-scheduler is to be told.
  void Filter(spark::Call call, std::function<void(spark::Answer)> answer);

 private:
  [[nodiscard]] absl::Duration Now() const override { return EventLoop::Now(); }
  [[nodiscard]] absl::Time WallTime() const override { return absl::Now(); }
  void After(absl::Duration delay, std::function<void()> task) override;

  void OnCacheBehind(bool behind);
  void Advance();
  void End(absl::Status result);
  void Drain(absl::Duration deadline);

  const CoreStream::Options core_options_;
  absl::Status result_;
  EventLoop loop_;
  CountingClient api_;
  FencedClient fenced_api_;
  ApiClient& shim_api_;  // One of those two.
  Shim shim_;
  spark::Support spark_;
  // A dry run has only the last of these: it creates no pods, moves none and calls none.
  std::unique_ptr<migration::PodCaller> pod_caller_;
  std::optional<migration::Support> migration_;
  std::optional<swm::Support> swm_;
  std::optional<Shadow> shadow_;
  Watches watches_;
  bool cache_behind_ = true;
  std::optional<Succession> succession_;
  std::unique_ptr<CoreStream> core_;
};

}  // namespace berth::k8shim
