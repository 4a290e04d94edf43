#include "core/engine/gang_claims.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "core/engine/gang_counts.h"
#include "core/engine/gang_states.h"
#include "core/engine/proxies.h"
#include "core/engine/slots.h"
#include "core/engine/task_changes.h"
#include "core/gang/domains.h"
#include "core/gang/packers.h"
#include "core/gang/rehearsal.h"
#include "core/gang/rows.h"
#include "core/history/task_records.h"
#include "core/placement/eligibility.h"
#include "core/placement/free_room.h"
#include "core/placement/relation_rules.h"
#include "core/queues/limits.h"

namespace berth {
namespace {

using events::Detail;

constexpr uint64_t kEffortPerClaim = 150;
// Slots that a member's fixed rules allow, before it is sought room anywhere.
constexpr int kMostSlotsToTry = 64;

class Usher {
 public:
  Usher(Books& books, GangId id, Effort& effort)
      : books_(books),
        state_(books.state),
        roster_(state_.roster),
        id_(id),
        gang_(state_.gangs[id]),
        scene_(books.SceneFor(effort)) {}

  void ReturnHome(GroupId group) {
    for (const TaskId slot : std::vector(roster_.Of(group, Role::kLostSlot))) {
      scene_.effort.Spend(1);
      const auto home = books_.gangs.slot_homes.find(slot);
      const NodeId node = home == books_.gangs.slot_homes.end() ? NodeId{} : state_.nodes.Find(home->second);
      if (!node || books_.HoldOn(slot) || !Allows(slot, node) || !IsInDomain(node)) continue;
      if (Search(slot, {}, [&] { return HasRoomFor(slot, node) && Passes(slot, node) ? node : NodeId{}; }))
        SeatSlot(books_, slot, node);
    }
  }

  void Claim(GroupId group) {
    if (!HasSlotFor(group)) return;
    std::vector<TaskId> members = roster_.Of(group, Role::kLoose);
    members.insert(members.end(), roster_.Of(group, Role::kHeld).begin(), roster_.Of(group, Role::kHeld).end());
    SortMembers(state_, members);
    ShapeId refused;
    for (const TaskId member : members) {
      const Task& task = state_.tasks[member];
      if (!HasSlotFor(group)) return;
      // One with a reservation has victims on their way out.
      if (task.variant == refused || task.reserved_on || books_.HoldOn(member)) continue;
      const bool is_required = roster_.Count(group, Role::kSlot, Role::kLostSlot) > 0;
      if (!is_required && task.role == Role::kHeld && RoomBelowMax(state_, group) <= 0) continue;
      if (!ClaimFor(member, is_required ? group : gang_.own)) refused = task.variant;
      scene_.effort.Spend(kEffortPerClaim);
    }
  }

  void Reseat(GroupId group) {
    ShapeId refused;
    for (const TaskId slot : std::vector(roster_.Of(group, Role::kLostSlot))) {
      if (state_.tasks[slot].variant == refused || books_.HoldOn(slot)) continue;
      if (const NodeId node = Search(slot, {}, [&] { return Anywhere(slot); })) {
        SeatSlot(books_, slot, node);
      } else {
        refused = state_.tasks[slot].variant;
      }
    }
  }

 private:
  [[nodiscard]] bool HasSlotFor(GroupId group) const {
    return roster_.Count(group, Role::kSlot, Role::kLostSlot) + roster_.Count(gang_.own, Role::kSlot, Role::kLostSlot) >
           0;
  }

  [[nodiscard]] const Shape& VariantOf(TaskId task) const { return state_.shapes[state_.tasks[task].variant]; }

  [[nodiscard]] bool Allows(TaskId task, NodeId node) const {
    return state_.nodes[node].declared && !CheckFixedRules(VariantOf(task).spec->constraints, state_.nodes[node].spec);
  }

  [[nodiscard]] bool IsInDomain(NodeId node) const {
    return !gang_.domain || gang_.spec.domain.preferred ||
           DomainOf(gang_.spec.domain, state_.nodes[node].spec) == gang_.domain;
  }

  [[nodiscard]] bool Passes(TaskId task, NodeId node) const {
    return !CheckRelations(state_, VariantOf(task), node, When::kNow);
  }

  [[nodiscard]] bool IsWithinQuotas(TaskId task) const {
    const AccountId account = state_.applications[state_.tasks[task].application].account;
    return !CheckAccount(state_, account, {VariantOf(task).request}, When::kNow);
  }

  [[nodiscard]] bool HasRoomFor(TaskId task, NodeId node) const {
    return HasRoom(state_.nodes[node], VariantOf(task).request, When::kNow) && IsWithinQuotas(task);
  }

  NodeId Anywhere(TaskId id) {
    if (!IsWithinQuotas(id)) return {};
    const Task& task = state_.tasks[id];
    if (gang_.domain && !domain_) domain_ = NodesOfDomain(scene_, gang_);
    NodeId node = ChooseNode(scene_, task.group, task.variant, domain_ ? &*domain_ : nullptr);
    if (!node && domain_ && gang_.spec.domain.preferred) node = ChooseNode(scene_, task.group, task.variant, nullptr);
    if (task.role != Role::kLoose) scene_.finder.Forget(task.variant);
    return node;
  }

  // Asks `find` with these slots and the gang's remainder lifted. It asks again, since that costs more, with the
  // starving gang's hold lifted too, and with the other slots revealed.
  NodeId Search(TaskId task, absl::Span<const TaskId> slots, absl::FunctionRef<NodeId()> find) {
    const Shape& shape = VariantOf(task);
    const bool has_affinity = shape.rows && !shape.rows->affinity.empty();
    const auto ask = [&](GangId starving) {
      Lift lift(scene_);
      for (const TaskId slot : slots) lift.Add(slot);
      lift.Add(ProxyOf(state_, id_, Role::kRemainder));
      lift.AddHoldOf(starving);
      return find();
    };
    if (const NodeId node = ask({}); node || (!has_affinity && !books_.gangs.starving)) return node;
    std::optional<Reveal> reveal;
    if (has_affinity) reveal.emplace(scene_, gang_);
    return ask(books_.gangs.starving);
  }

  // A slot of the member's size if there is one, so that a small member leaves a large one's room alone.
  TaskId FindSlotFor(TaskId member, GroupId group) {
    const Resources& request = VariantOf(member).request;
    int tries = 0;
    for (const bool exact : {true, false}) {
      for (const TaskId slot : std::views::reverse(roster_.Of(group, Role::kSlot))) {
        scene_.effort.Spend(1);
        const NodeId node = state_.tasks[slot].node;
        if ((RequestOf(state_, slot) == request) != exact || !Allows(member, node)) continue;
        const bool covered = Covers(RequestOf(state_, slot), request);
        if (covered && !VariantOf(member).rows) return slot;
        if (++tries > kMostSlotsToTry) return {};
        if (Search(member, {slot},
                   [&] { return (covered || HasRoomFor(member, node)) && Passes(member, node) ? node : NodeId{}; }))
          return slot;
      }
    }
    return {};
  }

  // Returns whether the member was placed.
  bool ClaimFor(TaskId member, GroupId group) {
    if (const TaskId slot = FindSlotFor(member, group)) return Take(member, slot, state_.tasks[slot].node);
    const auto anywhere = [&] { return Anywhere(member); };
    if (const std::vector<TaskId>& lost = roster_.Of(group, Role::kLostSlot); !lost.empty()) {
      if (const NodeId node = Search(member, {}, anywhere)) return Take(member, lost.back(), node);
    }
    const std::vector<TaskId> slots = roster_.Of(group, Role::kSlot);
    if (slots.empty()) return false;
    if (const NodeId node = Search(member, {slots.back()}, anywhere)) return Take(member, slots.back(), node);
    // A member that is larger than its slot may need the room of several.
    const NodeId node = slots.size() > 1 ? Search(member, slots, anywhere) : NodeId{};
    if (!node) return false;
    for (const TaskId slot : slots) LoseSlot(books_, slot, "a larger member needs its room");
    return Take(member, slots.back(), node);
  }

  bool Take(TaskId member, TaskId slot, NodeId node) {
    const GroupId group = state_.tasks[slot].group;
    const NodeId from = state_.tasks[slot].node;
    const std::string name = state_.tasks[slot].name;
    if (from && from != node)
      RecordForGang(state_, slot, events::Change::kSet, Detail::kSlotMoved, "to " + state_.nodes[node].name);
    RemoveProxy(books_, slot);
    PlaceAsk(books_, member, node, group == gang_.own ? Role::kSurplus : Role::kRequired);
    RecordForGang(state_, member, events::Change::kRemove, Detail::kSlotClaimed, name);
    return true;
  }

  Books& books_;
  State& state_;
  const Roster& roster_;
  GangId id_;
  const Gang& gang_;
  Scene scene_;
  std::optional<NodeSet> domain_;
};

}  // namespace

void ReturnSlotsHome(Books& books, GangId id, Effort& effort) {
  Usher usher(books, id, effort);
  for (const GroupId group : books.state.gangs[id].groups) usher.ReturnHome(group);
  usher.ReturnHome(books.state.gangs[id].own);
}

void ReseatSlots(Books& books, GangId id, Effort& effort) {
  Usher usher(books, id, effort);
  for (const GroupId group : books.state.gangs[id].groups) usher.Reseat(group);
  usher.Reseat(books.state.gangs[id].own);
}

bool ServeMembers(Books& books, GangId id, Effort& effort) {
  const State& state = books.state;
  const Gang& gang = state.gangs[id];
  Usher usher(books, id, effort);
  for (const GroupId group : gang.groups) usher.Claim(group);
  BalanceSlots(books, id);
  ReseatSlots(books, id, effort);
  BalanceRemainder(books, id);
  bool is_owed = state.roster.Count(gang.own, Role::kLostSlot) > 0;
  for (const GroupId group : gang.groups) {
    LetLoose(books, group);
    const bool has_slot = state.roster.Count(group, Role::kSlot) + state.roster.Count(gang.own, Role::kSlot) > 0;
    is_owed |=
        state.roster.Count(group, Role::kLostSlot) > 0 || (has_slot && state.roster.Count(group, Role::kLoose) > 0);
  }
  return is_owed;
}

}  // namespace berth
