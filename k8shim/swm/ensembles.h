#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "k8shim/cache/cache.h"
#include "k8shim/swm/core_feed.h"
#include "k8shim/swm/networks.h"
#include "k8shim/swm/scene.h"
#include "k8shim/swm/writer.h"
#include "k8shim/volumes/tracker.h"

namespace berth::k8shim::swm {

// Makes an ensemble of each group with its Applications, and of each Application without a group, and works out what
// their objects need. It takes a namespace at a time, since that is where names can clash. Not thread-safe.
class Ensembles {
 public:
  // What these refer to must outlive it.
  struct Context {
    const Tables& tables;
    const Networks& networks;
    const Cache& cache;
    VolumeTracker& volumes;
    CoreFeed& feed;
    std::function<bool(const std::string& ensemble, const std::string& workload)> is_moving;
    FindOutcome find_outcome;
    std::string scheduler;
    bool has_operator = false;
  };

  struct Review {
    Orders orders;
    std::vector<Traffic> traffic;
    bool depends_on_time = false;
  };

  explicit Ensembles(Context context) : context_(std::move(context)) {}

  // Tells the core what has changed in the namespace, and returns what must be written there.
  Review Look(const std::string& space, absl::Time now);

  // Those that have an ensemble, or may be about to.
  [[nodiscard]] std::set<std::string> Namespaces() const;
  [[nodiscard]] std::optional<migration::Blueprint> FindBlueprint(const std::string& ensemble,
                                                                  const std::string& workload) const;

 private:
  struct Memory {
    std::map<std::string, Specs> specs;  // By the Application's UID.
    LastPods last_pods;
    std::string solved_version;
    int64_t attempts = 0;
  };
  struct Space {
    std::map<std::string, Memory> ensembles;
    std::set<std::string> volume_readers;
  };

  Memory& Recall(Scene& scene, Space& space) const;
  Verdict Judge(const Member& member, Orders& orders) const;
  void Cast(Scene& scene, Memory& memory, const std::vector<const OwnedPod*>& pods, std::set<std::string>& readers);
  void Tend(Scene& scene, Memory& memory, std::set<std::string>& claimed, Review& review) const;
  [[nodiscard]] const Object* FindPlan(const Scene& scene) const;

  const Context context_;
  std::map<std::string, Space> spaces_;
};

}  // namespace berth::k8shim::swm
