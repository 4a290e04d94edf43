#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "k8shim/swm/graph.h"
#include "k8shim/swm/scene.h"

namespace berth {
class UpdateWriter;
namespace v1 {
class Decisions;
}
}  // namespace berth

namespace berth::k8shim {
class ApplicationFeed;
}

namespace berth::k8shim::swm {

// Tells the core of networks and ensembles when they change, and keeps its answers. Not thread-safe.
class CoreFeed {
 public:
  // Both must last until Close. Everything has to be set again.
  void Open(UpdateWriter& writer, ApplicationFeed& applications);
  void Close();

  void SetNetworks(const std::map<std::string, Network>& networks);
  // Gives the scene its version and what the core has answered. An ensemble without work is removed.
  void Exchange(Scene& scene);
  void Remove(const std::string& ensemble);

  // Returns the ensembles that there is news of.
  std::set<std::string> Hear(const v1::Decisions& decisions);

 private:
  struct Ensemble {
    std::optional<Plan> plan;
    // Of the open stream.
    std::string version;
    std::vector<std::shared_ptr<const Shape>> shapes;
    bool heard = false;
    std::string rejection;
  };

  void Send(const Scene& scene, Ensemble& ensemble);

  UpdateWriter* writer_ = nullptr;
  ApplicationFeed* applications_ = nullptr;
  std::map<std::string, Network> networks_;
  std::map<std::string, Ensemble> ensembles_;
};

}  // namespace berth::k8shim::swm
