#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "k8shim/client/api_message.h"

// A coordination.k8s.io Lease, and the calls that read and write it. Pure functions.
namespace berth::k8shim {

// On a leader's bindings and evictions, for the chart's fencing policy, and on its own pod.
inline constexpr const char* kLeaseUidAnnotation = "berth.dev/lease-uid";
inline constexpr const char* kLeaseTransitionsAnnotation = "berth.dev/lease-transitions";

struct LeaseName {
  std::string space;
  std::string name;

  [[nodiscard]] std::string ToString() const { return space + "/" + name; }
};

struct Lease {
  std::string uid;      // Empty if it does not exist.
  std::string version;  // Likewise.
  std::string holder;   // Empty if it is free.
  std::string purpose;  // What its holder schedules, for people.
  int64_t transitions = 0;
  absl::Duration duration;
  absl::Time acquired = absl::UnixEpoch();  // In whole microseconds.
};

// "berth" if that is one of the names, so that shims for other pods get a Lease of their own. There must be a name.
std::string DefaultLeaseName(const std::vector<std::string>& scheduler_names);

std::string LeasesPath(const std::string& space);
ApiRequest ReadLeaseRequest(const LeaseName& name);
// Creates a lease that has no version. Any other is changed only if it still has that version.
ApiRequest WriteLeaseRequest(const LeaseName& name, const Lease& lease, absl::Time now);
// Nothing unless the answer holds a Lease.
std::optional<Lease> ReadLease(const ApiResult& result);

}  // namespace berth::k8shim
