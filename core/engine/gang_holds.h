// The room that a waiting gang reserves: while its victims end, and so that smaller work cannot starve it.
#pragma once

#include "core/engine/books.h"
#include "core/gang/layout.h"

namespace berth {

[[nodiscard]] bool IsPreempting(const Books& books, GangId gang);

// Whether a waiting ask, or an envoy, may use the room that the starving gang holds.
[[nodiscard]] bool PassesHold(const Books& books, TaskId ask, const Resources& request);

// Gives the gang first claim on the nodes of a whole layout, in place of whatever it held.
void TakeSeats(Books& books, GangId gang, const Lineup& lineup, const Layout& layout);

// Gives up its seats, or the quota that it holds.
void ReleaseHold(Books& books, GangId gang);

// Whether a refused gang should hold room now: it is old enough, has not just had its time, and no other holds any
// that it could not pass. Ends a hold whose time is up.
[[nodiscard]] bool IsDueToHold(Books& books, GangId gang);

// Make it the starving gang, in place of any other.
void HoldNodes(Books& books, GangId gang, const Lineup& lineup, const Layout& layout);
void HoldQuota(Books& books, GangId gang, const Resources& total, QuotaId quota);

}  // namespace berth
