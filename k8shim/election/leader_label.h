#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "k8shim/cache/subscriptions.h"
#include "k8shim/election/lease.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim {

// Keeps berth.dev/leader=true on the leader's pod, and off the other pods that have had it for the same Lease.
// Not thread-safe; what it is given must outlive it, and it must outlive its requests and timers.
class LeaderLabel {
 public:
  // `pod` is this shim's own, in the Lease's namespace. `held` is null unless it is to have the label.
  LeaderLabel(ApiClient& api, Timers& timers, LeaseName lease, std::string pod, std::function<const Lease*()> held);

  Subscription Subscribe();
  // Call when `held` has changed. A new term always changes the pod.
  void Review();

 private:
  struct Labelled {
    std::string version;
    std::string lease_uid;
    std::string transitions;
  };

  bool Set(Json pod);
  [[nodiscard]] std::optional<KeyedWriter::Write> Compose(const std::string& pod) const;

  const LeaseName lease_;
  const std::string pod_;
  const std::function<const Lease*()> held_;
  std::map<std::string, Labelled> labelled_;
  Lane lane_;
  KeyedWriter writer_;
};

}  // namespace berth::k8shim
