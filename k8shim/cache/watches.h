#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "k8shim/cache/cache.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/client/api_client.h"
#include "k8shim/client/event_loop.h"
#include "k8shim/volumes/storage.h"

namespace berth::k8shim {

struct PodReading {
  bool movable = true;              // Otherwise no pod is offered to the core for moving.
  bool first_list_may_lag = false;  // Only for a shim that will catch up before it acts.
};

// Keeps a cache and the storage filled from the API server. A list reaches the cache whole, after its last page. Use it
// only on the loop's thread; what it is given must outlive it.
class Watches {
 public:
  // `on_behind` hears whether the cache is known to lack news of pods or nodes, which it does at first, during a list,
  // and from a failure until its watch has caught up. Of the other kinds only the first list is awaited. ConfigMaps
  // are read in `config_namespace`.
  Watches(EventLoop& loop, ApiClient& api, Cache& cache, Storage& storage, std::vector<std::string> scheduler_names,
          const std::string& config_namespace, std::function<void(bool)> on_behind, PodReading pods = {});
  ~Watches();
  Watches(const Watches&) = delete;
  Watches& operator=(const Watches&) = delete;

  // Serves the subscriptions, later ones too. Call before the loop runs.
  void Follow(Subscriptions& subscriptions);

  // Keeps the objects from the cache and the storage until Release, which hands over each kind as one list.
  // Subscriptions are not affected. Call before the loop runs.
  void Withhold();
  void Release();
  [[nodiscard]] size_t withheld_pod_count() const;

  // As Reflector's version and ListAgain.
  [[nodiscard]] std::string pods_version() const;
  void ListPodsAgain();

  // Why the cache may be out of date. Empty while all is well.
  [[nodiscard]] std::string Problem() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace berth::k8shim
