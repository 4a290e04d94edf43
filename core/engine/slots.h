// The steps in the life of a slot, each with its record.
#pragma once

#include <string>

#include "core/engine/books.h"
#include "eventsvc/record.h"

namespace berth {

// When a slot that is made at this time is given up. kNever if it is not.
[[nodiscard]] Nanos SlotEnd(const Gang& gang, Nanos made);

// With no node, it is owed room.
TaskId AddSlot(Books& books, GroupId group, ShapeId shape, IdentityId identity, NodeId node, Nanos end);

// A slot that is owed room, sized like a member. `home` may be empty.
void AddSlotLike(Books& books, GroupId group, TaskId member, const std::string& home, Nanos end);

// Call before a task loses its node. If its gang needs the room, a slot will take it before anything else is placed.
void KeepRoomOf(Books& books, TaskId id, Nanos since);

void SeatSlot(Books& books, TaskId slot, NodeId node);
void LoseSlot(Books& books, TaskId slot, absl::string_view why);
void PreemptSlot(Books& books, TaskId slot);
void RemoveSlot(Books& books, TaskId slot, events::Detail how, absl::string_view why = "");
void RemoveSlots(Books& books, GroupId group, absl::string_view why);

// Takes the room from slots whose node is overfilled, is gone or no longer suits them.
void ReviewSlots(Books& books);

}  // namespace berth
