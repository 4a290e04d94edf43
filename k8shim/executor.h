#pragma once

#include <memory>
#include <string>

#include "k8shim/mirror.h"
#include "k8shim/parts.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"

namespace berth::v1 {
class Decisions;
class Disruption;
class GangStatus;
class Placement;
class Rejection;
class Reservation;
class Waiting;
}  // namespace berth::v1

namespace berth::k8shim {

// Hands the core's decisions to the parts that write, and tells the core how they ended. Not thread-safe.
class Executor final : public Binder::Listener, public ClaimBinder::Listener {
 public:
  // `parts` need not be constructed yet. What it is given must outlive its use.
  Executor(Parts& parts, Mirror& mirror, Timers& timers) : parts_(parts), mirror_(mirror), timers_(timers) {}

  void Apply(const v1::Decisions& decisions);
  // Call before the feed ends: decisions die with their stream.
  void DropUnsent();

 private:
  [[nodiscard]] std::string FindOtherObjection(const Pod& pod, const Node& node) const override;
  void OnBound(const Placement& placement) override;
  void OnBindFailed(const Placement& placement, const Binder::Failure& failure) override;
  void OnBindStalled(const Placement& placement, const std::string& reason) override;

  void OnClaimsBound(const Placement& placement) override;
  void OnClaimsSlow(const std::string& uid, std::shared_ptr<const Condition> condition) override;
  void OnPauseChanged(const std::string& uid) override;

  void Apply(const v1::Reservation& reservation);
  void Apply(const v1::Disruption& disruption);
  void Apply(const v1::Placement& placement);
  void Apply(const v1::Waiting& waiting);
  void Apply(const v1::Rejection& rejection);
  void Apply(const v1::GangStatus& status);
  // Notes the start of the pod's gang, and returns what its Binding is to record of that.
  std::string NoteGangStart(const v1::Placement& placement);
  // Binds the pod's claims first, if it has any that need it.
  void CarryOut(Placement placement);

  Parts& parts_;
  Mirror& mirror_;
  Timers& timers_;
  WarningLimit rejection_warnings_;
};

}  // namespace berth::k8shim
