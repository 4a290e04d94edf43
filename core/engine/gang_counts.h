// How many slots and loose members a gang has once it no longer waits.
#pragma once

#include "core/engine/books.h"

namespace berth {

// Makes each group's required members and slots add up to its minimum, and the spare slots to `min_resources`. A
// surplus member takes the place of a required one that has gone. New slots have no room yet.
void BalanceSlots(Books& books, GangId id);

// Holds in its quotas what members and slots leave of `min_resources`.
void BalanceRemainder(Books& books, GangId id);

// Sizes the spare slots like the gang's newest member.
void SizeSpareSlots(Books& books, GangId id, Effort& effort);

// How many more of the group's members may be placed or loose. Negative if too many are.
[[nodiscard]] int64_t RoomBelowMax(const State& state, GroupId group);

// Lets held members into the backlog, or takes loose ones out, as the maximum has it.
void LetLoose(Books& books, GroupId group);

// Gives up the slots whose time is over.
void AgeSlots(Books& books);

}  // namespace berth
