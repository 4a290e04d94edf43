#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/decisions.h"
#include "core/model/state.h"
#include "core/preemption/victim_index.h"

// Who may stop whom. docs/preemption.md states these laws.
namespace berth {

// Lower is stopped first.
struct Importance {
  bool opted_out = false;
  int64_t priority = 0;  // Relative to the asker's, after offsets and fences.
  bool originator = false;
  Need need = Need::kNone;

  friend std::strong_ordering operator<=>(const Importance&, const Importance&) = default;
};

// The right to stop the allocations of one class.
struct Warrant {
  Importance importance;
  QueueId guarded_below;  // The guarantees of the victim's queues below this one hold. None: they do not matter.
  Disruption::Reason reason = Disruption::Reason::kPriority;
};

// What one waiting ask may do.
class Asker {
 public:
  // For an ask that is in the backlog. The state must outlive this and stay as it is, apart from trials.
  Asker(const State& state, TaskId ask, Nanos now) : Asker(state, ask, RequestOf(state, ask), now) {}
  Asker(const State& state, TaskId ask, const Resources& request, Nanos now);

  // False if no class can have a warrant.
  [[nodiscard]] bool MayPreempt() const { return pinned_ || by_priority_ || reclaims_; }
  [[nodiscard]] bool reclaims() const { return reclaims_; }

  // When its queue's delay will let it reclaim. kNever if that time has passed, or if it could not anyway.
  [[nodiscard]] Nanos reclaims_at() const { return reclaims_at_; }

  [[nodiscard]] std::optional<Warrant> WarrantFor(const VictimClass& victims) const;

 private:
  // A queue from the asker's leaf up to its fence, as the common ancestor of asker and victim.
  struct Level {
    QueueId queue;
    int32_t priority = 0;  // The asker's, as this queue sees it.
    bool within_guarantee = false;
  };

  void Climb(const Resources& request, QueueId leaf);

  const State& state_;
  int32_t priority_;
  std::vector<Level> levels_;
  bool pinned_ = false;
  bool by_priority_ = false;
  bool reclaims_ = false;
  Nanos reclaims_at_ = kNever;
};

// Whether the ask has the higher priority, as the nearest queue above both sees them.
[[nodiscard]] bool Outranks(const State& state, TaskId ask, TaskId rival);

// Whether stopping an allocation, or ending an ask's reservation, leaves every queue of its own below `top` with its
// guarantee. `wanted` are the resources that it is being stopped for.
[[nodiscard]] bool KeepsGuarantees(const State& state, TaskId victim, QueueId top, const Resources& wanted);

}  // namespace berth
