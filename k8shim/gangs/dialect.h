#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "k8shim/gangs/gang.h"

namespace berth::k8shim {

// A pod's part in a gang.
struct Role {
  std::string gang;  // Unique within the dialect and the pod's namespace.
  std::string group;
  // What is wrong with this pod, as a clause that names the field. The whole gang then waits, unless it is under way.
  std::string problem;
};

// One way of describing gangs in Kubernetes. No call may call back into Gangs.
class Dialect {
 public:
  virtual ~Dialect() = default;

  // A gang's id is "<namespace>/<kind>/<name>".
  [[nodiscard]] virtual absl::string_view kind() const = 0;
  // The label or annotation by which a pod joins, for messages.
  [[nodiscard]] virtual absl::string_view marker() const = 0;

  // Asked at each change of a pod that has `gang_annotations`. If the answer changes otherwise, call Gangs::Reassign.
  [[nodiscard]] virtual std::optional<Role> RoleOf(const Pod& pod) const = 0;

  // Asked at each change of a member and on Gangs::Review, so it must not walk the members. An error holds the members
  // back, and its message is a clause that names the field: InvalidArgument if the user must mend something, and
  // Unavailable if something has yet to appear.
  [[nodiscard]] virtual absl::StatusOr<GangSpec> Describe(const Gang& gang) const = 0;

  // What the dialect's own objects say of an earlier start: its time, and the unclaimed slots. Asked whenever the gang
  // is about to be declared to a stream, unless the core has described it since the shim started.
  [[nodiscard]] virtual std::optional<GangStatus> Recall(const Gang& /*gang*/) const { return std::nullopt; }
};

// Hears of changes once Gangs shows them. Only OnPodChanged may call Gangs' non-const methods.
class GangObserver {
 public:
  virtual ~GangObserver() = default;

  // For each pod with `gang_annotations`, member or not. Either may be null.
  virtual void OnPodChanged(const PodPtr& /*before*/, const PodPtr& /*after*/) {}
  // A member has come, changed or gone, or the gang has been reviewed.
  virtual void OnGangChanged(const Gang& /*gang*/) {}
  // The gang's `status` was `before`. It also changes when the gang is held back, and so loses its slots.
  virtual void OnStatus(const Gang& /*gang*/, const GangStatus& /*before*/) {}
  // Its last member has gone.
  virtual void OnGangGone(const Gang& /*gang*/) {}
};

}  // namespace berth::k8shim
