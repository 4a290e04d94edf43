// The rows for gangs. proto/berth/v1/gang.proto says how they behave.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/decisions.h"
#include "core/model/id_sets.h"
#include "core/model/inputs.h"

namespace berth {

// What a task is to its gang.
enum class Role : uint8_t {
  kPlain,     // It has none.
  kHeld,      // A member that waits for the gang to decide about it.
  kLoose,     // A member that waits in the backlog, like any other ask.
  kRequired,  // A member that holds a node, and counts towards its group's minimum.
  kSurplus,   // Any other that holds a node.

  // The rest are proxies: tasks that the engine makes for a gang, and that no shim knows.
  kSlot,       // Holds a node for a required member, as an allocation does.
  kLostSlot,   // A slot that is owed new room.
  kSeat,       // Reserves a member's room as it frees, while the gang preempts or starves.
  kEnvoy,      // Takes the waiting gang's turns in the backlog.
  kQuotaHold,  // Reserves the one quota that the gang starves for.
  kRemainder,  // Reserves in every quota what members and slots leave of `min_resources`.

  kBooking,  // A proxy in no gang. Holds a node for a workload, or as the destination of a migration.
};

constexpr bool IsProxy(Role role) { return role >= Role::kSlot; }

struct Group {
  std::string name;  // A key made of the gang, the application and the group's own name.
  uint32_t users = 0;
  GangId gang;
  bool declared = false;  // Otherwise the row only holds the tasks that name it.
  GroupSpec spec;
  ShapeId shape;  // These two are set if members that do not exist are described.
  IdentityId identity;
  uint32_t timed_out = 0;
  uint32_t claimed = 0;  // Required members placed so far.

  [[nodiscard]] uint32_t Needed() const {
    const uint64_t done = uint64_t{spec.finished} + timed_out;
    return done < spec.min ? spec.min - static_cast<uint32_t>(done) : 0;
  }
};

struct Gang {
  std::string name;
  uint32_t users = 0;  // Its groups' rows.
  uint32_t snapshot = 0;
  uint64_t sequence = 0;
  GangSpec spec;                // Without its groups, and with the name of its application even if that is implicit.
  bool implicit = false;        // Whether it is.
  std::vector<GroupId> groups;  // Empty unless it is declared.
  GroupId own;                  // Has the proxies of the whole gang, and the slots for `min_resources`.
  Resources min_resources;

  GangState state = GangState::kWaiting;  // Never kRunning, which is derived.
  Nanos start_time = 0;
  std::optional<std::string> domain;
  bool awaits_member = false;  // Its slots went unclaimed, so it does not start again on its description alone.
  Totals covered;              // By members that hold nodes, and by the slots of its groups.
  uint32_t unconfirmed = 0;    // Of its required members.

  // While it waits.
  Refusals refusals;
  bool needs_nodes = false;
  bool exceeds_capacity = false;
  uint32_t spare_members = 0;  // That `min_resources` calls for.
  uint32_t held_quota = 0;     // The position in its account of the quota that kQuotaHold reserves.

  [[nodiscard]] bool declared() const { return !groups.empty(); }
};

// The tasks of each group, by role.
class Roster {
 public:
  void Add(GroupId group, Role role, TaskId task) { lists_.Add(ListOf(group, role), task); }
  void Remove(TaskId task) { lists_.Remove(task); }

  // Valid until the next change.
  [[nodiscard]] const std::vector<TaskId>& Of(GroupId group, Role role) const { return lists_.Of(ListOf(group, role)); }

  template <typename... Roles>
  [[nodiscard]] uint32_t Count(GroupId group, Roles... roles) const {
    return static_cast<uint32_t>((Of(group, roles).size() + ...));
  }

  [[nodiscard]] uint32_t Placed(GroupId group) const { return Count(group, Role::kRequired, Role::kSurplus); }

 private:
  friend struct Reflection;

  using ListId = Id<struct RosterTag>;

  static ListId ListOf(GroupId group, Role role) {
    constexpr uint32_t kRoles = static_cast<uint32_t>(Role::kRemainder) + 1;
    return {(group.index * kRoles) + static_cast<uint32_t>(role)};
  }

  Membership<ListId, TaskId> lists_;
};

}  // namespace berth
