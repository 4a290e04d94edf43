#pragma once

#include <functional>
#include <memory>
#include <string>

#include "k8shim/timers.h"

namespace berth {
class ApiClient;
}

namespace berth::k8shim {
class Shim;
namespace migration {
class Workloads;
}
}  // namespace berth::k8shim

namespace berth::k8shim::swm {

// Adds to a shim the applications and networks of CODECO's SWM. Not thread-safe.
class Support {
 public:
  struct Options {
    std::string scheduler = "berth";  // One of the shim's names, for the pods that it makes.
    bool network_operator = false;
  };
  // Whether a migration has the say over a workload's pods.
  using IsMoving = std::function<bool(const std::string& ensemble, const std::string& workload)>;

  // Construct it before the shim has a stream. What it is given must outlive it, and do no work afterwards.
  Support(Shim& shim, ApiClient& api, Timers& timers, IsMoving is_moving, const Options& options);
  ~Support();
  Support(const Support&) = delete;
  Support& operator=(const Support&) = delete;

  migration::Workloads& workloads();

 private:
  class Controller;
  std::unique_ptr<Controller> controller_;
};

}  // namespace berth::k8shim::swm
