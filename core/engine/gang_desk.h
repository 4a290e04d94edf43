#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "core/engine/rounds.h"
#include "core/model/deadlines.h"
#include "core/model/state.h"

namespace berth {

// What the engine notes about one gang, besides its row.
struct GangNotes {
  bool tried = false;      // Since it last changed.
  uint64_t landscape = 0;  // In which it was last compared with the capacity.
  bool never_fits = false;
  bool hopeless = false;  // It is proven not to fit in that landscape.
  bool over_quota = false;
  Nanos waiting_since = 0;  // For nodes.
  Nanos hold_from = 0;      // These two bound its next or present hold.
  Nanos hold_until = 0;
  int holds = 0;
  std::optional<std::string> seats_domain;
  std::vector<NodeId> seats;     // In the order of its places.
  uint64_t seats_landscape = 0;  // In which they were last found worth waiting for.
  Nanos failing_since = 0;       // When a placement first failed.
  bool spare_given_up = false;
  std::optional<GangStatus> told;
};

// What the engine has yet to do for gangs, and when.
struct GangDesk {
  Column<GangId, GangNotes> notes;
  IdSet<GangId> changed;  // Their members, slots or declaration.

  IdSet<GangId> parked;    // Refused, and waiting for the next round.
  IdSet<GangId> hopeless;  // The same for a round in another landscape.
  uint64_t hopeless_in = 0;
  Rounds rounds;
  Deadlines<GangId> alarms;
  GangId starving;  // The one that holds room as it frees.
  std::map<std::string, std::set<std::tuple<Nanos, uint64_t, GangId>>> lines;

  uint64_t room_version = 0;  // Grows with every change to a node's room.
  uint64_t counted_version = 0;
  absl::flat_hash_map<std::string, uint64_t> room_counts;  // For how many tasks of a shape, by its key.

  IdSet<GangId> broken;  // Started, with slots or members that found no room.
  bool room_freed = false;
  IdSet<NodeId> doubted_nodes;  // Where a slot or a seat may no longer hold.
  IdSet<NodeId> edited_nodes;
  Deadlines<TaskId> slot_ends;
  std::map<TaskId, std::string> slot_homes;  // The node on which a slot that is new or lost is tried first.

  Membership<GroupId, TaskId> untold;
  IdSet<GroupId> untold_groups;
  Deadlines<GangId> status_due;

  void NoteFreedRoom(Nanos now) {
    room_freed = !broken.empty();
    if (!parked.empty() || !hopeless.empty()) rounds.WakeAt(now);
  }

  void MarkUntold(GroupId group, TaskId member) {
    if (!untold.OwnerOf(member)) untold.Add(group, member);
    untold_groups.Insert(group);
  }

  void MarkTold(TaskId member) {
    const GroupId group = untold.OwnerOf(member);
    untold.Remove(member);
    if (group && untold.Of(group).empty()) untold_groups.Erase(group);
  }

  [[nodiscard]] bool HasChanges() const {
    return !changed.empty() || room_freed || !doubted_nodes.empty() || !edited_nodes.empty();
  }

  [[nodiscard]] Nanos NextDeadline() const {
    return std::min({rounds.Next(), alarms.Next(), slot_ends.Next(), status_due.Next()});
  }
};

}  // namespace berth
