#include "core/engine/slots.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "core/census/shapes.h"
#include "core/engine/node_changes.h"
#include "core/engine/proxies.h"
#include "core/gang/domains.h"
#include "core/gang/rows.h"
#include "core/history/task_records.h"
#include "core/placement/eligibility.h"
#include "core/placement/token_rules.h"

namespace berth {
namespace {

using events::Change;
using events::Detail;

constexpr Nanos kDefaultClaimTimeout = 900 * kSecond;

// Reservations do not count: they wait for room, and a slot has it.
bool Overfills(const Node& node, const Resources& request) {
  return std::ranges::any_of(request, [&](const Amount& need) {
    const Amount* capacity = FindAmount(node.capacity, need.resource);
    return capacity == nullptr || node.load.used[need.resource] > capacity->value;
  });
}

absl::Span<const TokenId> TokensOf(const State& state, TaskId task) {
  const Shape& shape = state.shapes[state.tasks[task].shape];
  return shape.rows ? absl::MakeConstSpan(shape.rows->tokens) : absl::Span<const TokenId>();
}

// Here too, reservations do not count.
bool IsOverLimit(const State& state, PoolId pool, NodeId node) {
  const int64_t beyond = pool ? TokensBeyondLimit(state, pool, node, When::kNow) : 0;
  if (beyond <= 0) return false;
  std::set<TokenId> only_reserved;
  for (const TaskId ask : state.node_reservations.Of(node)) {
    for (const TokenId id : TokensOf(state, ask)) {
      const Token& token = state.census.tokens[id];
      if (token.pool == pool && ValueAt(token.nodes, node).all.present == 0) only_reserved.insert(id);
    }
  }
  return beyond > std::ssize(only_reserved);
}

// A token that only slots hold would pass for attached, and let its users onto a node that has no place for it.
bool OverfillsAPool(const State& state, NodeId node, TaskId slot) {
  return std::ranges::any_of(TokensOf(state, slot), [&](TokenId id) {
    const Token& token = state.census.tokens[id];
    const auto is_slot_with_it = [&](TaskId task) {
      return state.tasks[task].role == Role::kSlot && std::ranges::count(TokensOf(state, task), id) > 0;
    };
    return IsOverLimit(state, token.pool, node) &&
           std::ranges::count_if(state.node_tasks.Of(node), is_slot_with_it) == ValueAt(token.nodes, node).all.present;
  });
}

bool Suits(const State& state, const Node& node, TaskId slot) {
  const Gang& gang = state.gangs[GangOf(state, slot)];
  return !CheckFixedRules(state.shapes[state.tasks[slot].shape].spec->constraints, node.spec) &&
         (!gang.domain || gang.spec.domain.preferred || DomainOf(gang.spec.domain, node.spec) == gang.domain);
}

void ReviewSlotsOn(Books& books, NodeId id, bool edited) {
  const State& state = books.state;
  if (!state.nodes.Contains(id) || state.nodes[id].slots == 0) return;
  const Node& node = state.nodes[id];
  const auto overfull = [&](const Totals::Entry& used) { return Overfills(node, {{used.resource}}); };
  const auto over_limit = [&](const auto& limit) {
    return IsOverLimit(state, state.census.pools.Find(limit.first), id);
  };
  if (!edited && std::ranges::none_of(node.load.used, overfull) &&
      std::ranges::none_of(node.spec.token_limits, over_limit))
    return;
  std::vector<TaskId> slots = state.node_tasks.Of(id);
  std::erase_if(slots, [&](TaskId task) { return state.tasks[task].role != Role::kSlot; });
  std::ranges::sort(slots, {},
                    [&](TaskId slot) { return std::pair(state.tasks[slot].priority, ~state.tasks[slot].sequence); });
  for (const TaskId slot : slots) {
    if (!node.declared) {
      LoseSlot(books, slot, "its node is gone");
    } else if (Overfills(node, RequestOf(state, slot)) || OverfillsAPool(state, id, slot)) {
      LoseSlot(books, slot, "its node is overfilled");
    } else if (edited && !Suits(state, node, slot)) {
      LoseSlot(books, slot, "its node no longer suits it");
    }
  }
}

}  // namespace

Nanos SlotEnd(const Gang& gang, Nanos made) {
  const Nanos timeout = gang.spec.claim_timeout;
  return timeout < 0 ? kNever : Clamp(Sum{made} + (timeout == 0 ? kDefaultClaimTimeout : timeout));
}

TaskId AddSlot(Books& books, GroupId group, ShapeId shape, IdentityId identity, NodeId node, Nanos end) {
  const TaskId slot = AddProxy(books, group, node ? Role::kSlot : Role::kLostSlot, shape, identity, node);
  if (end != kNever) books.gangs.slot_ends.Set(slot, end);
  if (node) RecordForGang(books.state, slot, Change::kAdd, Detail::kSlotReserved);
  return slot;
}

void AddSlotLike(Books& books, GroupId group, TaskId member, const std::string& home, Nanos end) {
  State& state = books.state;
  const Task& task = state.tasks[member];
  const ShapeId shape =
      AcquireShape(state, Likeness(state.shapes[task.shape].spec), state.identities[task.identity].scope);
  const TaskId slot = AddSlot(books, group, shape, task.identity, {}, end);
  Release(state, shape);
  if (!home.empty()) books.gangs.slot_homes[slot] = home;
}

void KeepRoomOf(Books& books, TaskId id, Nanos since) {
  const State& state = books.state;
  const Task& task = state.tasks[id];
  if (!task.group || !task.node || !state.groups[task.group].declared) return;
  const Gang& gang = state.gangs[GangOf(state, id)];
  if (gang.state != GangState::kStarted || (task.role != Role::kRequired && gang.min_resources.empty())) return;
  AddSlotLike(books, task.role == Role::kRequired ? task.group : gang.own, id, state.nodes[task.node].name,
              SlotEnd(gang, since));
}

void SeatSlot(Books& books, TaskId slot, NodeId node) {
  books.Edit(slot, [&](Task& task) {
    task.node = node;
    task.phase = Phase::kAllocated;
    task.role = Role::kSlot;
  });
  const auto home = books.gangs.slot_homes.extract(slot);
  if (home && home.mapped() != books.state.nodes[node].name) {
    RecordForGang(books.state, slot, Change::kSet, Detail::kSlotMoved, "from " + home.mapped());
  } else {
    RecordForGang(books.state, slot, Change::kAdd, Detail::kSlotReserved);
  }
}

void LoseSlot(Books& books, TaskId slot, absl::string_view why) {
  State& state = books.state;
  const NodeId node = state.tasks[slot].node;
  RecordForGang(state, slot, Change::kRemove, Detail::kSlotLost, why);
  books.gangs.slot_homes[slot] = state.nodes[node].name;
  books.Edit(slot, [](Task& task) {
    task.node = {};
    task.phase = Phase::kWaiting;
    task.role = Role::kLostSlot;
  });
  DropNodeIfUnused(state, node);
}

void PreemptSlot(Books& books, TaskId slot) {
  State& state = books.state;
  // One that keeps coming back into a preemptor's way waits a little.
  if (std::exchange(state.tasks[slot].failures, 1) > 0) books.retries.Pause(slot, "", books.now + kSecond);
  LoseSlot(books, slot, "it was preempted");
}

void RemoveSlot(Books& books, TaskId slot, Detail how, absl::string_view why) {
  // The history knows a slot only from when it has room.
  if (books.state.tasks[slot].node || how != Detail::kSlotReleased)
    RecordForGang(books.state, slot, Change::kRemove, how, why);
  RemoveProxy(books, slot);
}

void RemoveSlots(Books& books, GroupId group, absl::string_view why) {
  for (const Role role : {Role::kSlot, Role::kLostSlot}) {
    while (books.state.roster.Count(group, role) > 0) {
      RemoveSlot(books, books.state.roster.Of(group, role).back(), Detail::kSlotReleased, why);
    }
  }
}

void ReviewSlots(Books& books) {
  GangDesk& desk = books.gangs;
  while (!desk.edited_nodes.empty()) ReviewSlotsOn(books, desk.edited_nodes.Pop(), true);
  while (!desk.doubted_nodes.empty()) ReviewSlotsOn(books, desk.doubted_nodes.Pop(), false);
}

}  // namespace berth
