#pragma once

#include <optional>

#include "core/engine/books.h"
#include "core/gang/eviction_plan.h"
#include "core/queues/limits.h"

namespace berth {

// What can be done for a waiting gang now.
struct Verdict {
  std::optional<Layout> layout;  // Set if it can start.

  std::optional<EvictionPlan> plan;  // Otherwise, set if preemption would let it.
  Disruption::Reason reason = Disruption::Reason::kPriority;
  bool awaits_victims = false;  // Its last plan still holds.
  Nanos reclaims_at = kNever;

  Refusals refusals;
  std::optional<Excess> excess;
  bool quota_could_do = false;  // It would allow the gang if nothing else used it.
  bool ahead = false;           // An older gang holds it up.
};

// `ahead` is a gang that holds it up, or none. Changes nothing but what is noted of the gang and the capacity.
[[nodiscard]] Verdict Judge(Books& books, GangId gang, const Lineup& lineup, GangId ahead, Effort& effort);

}  // namespace berth
