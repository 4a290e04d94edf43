#include "core/census/tallies.h"

#include "core/census/selections.h"
#include "core/census/topologies.h"

namespace berth {
namespace {

void Count(const Census& census, Tally& tally, const Task& task, Presence change) {
  const DomainId domain = census.DomainOf(tally, SeatOf(task));
  const bool spreads = tally.kind == Tally::Kind::kSpread;
  if (!domain || (spreads && (task.end_time != 0 || !census.regions[tally.region].nodes.Contains(SeatOf(task)))))
    return;
  if (tally.kind == Tally::Kind::kSpreadGuard && change.reserved == 0) return;
  // Nothing may be placed beside work that may never come.
  if (tally.kind == Tally::Kind::kAffinity && (task.role == Role::kSlot || task.role == Role::kBooking))
    change = {.reserved = change.present};
  const auto entry = tally.domains.try_emplace(domain).first;
  const Presence before = entry->second;
  entry->second += change;
  tally.total += change;
  if (spreads) {
    tally.now.Move(before.present, entry->second.present);
    tally.eventually.Move(before.Staying(When::kEventually), entry->second.Staying(When::kEventually));
  }
  if (entry->second == Presence{}) tally.domains.erase(entry);
}

}  // namespace

TallyId AcquireTally(State& state, Tally::Kind kind, SelectionId selection, const std::string& topology_key,
                     RegionId region, uint32_t max_skew) {
  Census& census = state.census;
  std::string key(1, static_cast<char>(kind));
  AppendNumberToKey(selection.index, key);
  AppendNumberToKey(region.index, key);
  AppendNumberToKey(max_skew, key);
  key += topology_key;
  const auto [id, added] = census.tallies.FindOrAdd(key);
  Tally& tally = census.tallies[id];
  ++tally.users;
  if (!added) {
    Release(state, selection);
    if (region) Release(state, region);
    return id;
  }
  tally.kind = kind;
  tally.selection = selection;
  tally.topology = AcquireTopology(state, topology_key);
  tally.region = region;
  // No task can hold a guard that is new.
  if (tally.IsGuard()) return id;
  census.selections[selection].tallies.push_back(id);
  for (const IdentityId identity : IdentitiesIn(state, selection)) {
    for (const TaskId member : census.identity_tasks.Of(identity)) {
      const Task& task = state.tasks[member];
      if (SeatOf(task)) Count(census, tally, task, PresenceOf(task, 1));
    }
  }
  return id;
}

void Release(State& state, TallyId id) {
  Tally& tally = state.census.tallies[id];
  if (--tally.users > 0) return;
  std::erase(state.census.selections[tally.selection].tallies, id);
  Release(state, tally.selection);
  Release(state, tally.topology);
  if (tally.region) Release(state, tally.region);
  state.census.tallies.Remove(id);
}

void CountInTallies(State& state, const Task& task, Presence change) {
  ForEachTally(state, task, [&](TallyId id) { Count(state.census, state.census.tallies[id], task, change); });
}

}  // namespace berth
