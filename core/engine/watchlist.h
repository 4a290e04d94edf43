#pragma once

#include <utility>

#include "absl/container/btree_set.h"
#include "core/model/state.h"

namespace berth {

// Knows which stuck shapes a change in the cluster may help. A departure that helps only on its own node needs no
// watch, since freed room has the shape tried there.
class Watchlist {
 public:
  // For variants. Removing one that is not watched does nothing.
  void Add(const State& state, ShapeId shape);
  void Remove(const State& state, ShapeId shape);

  // Call after a task that has a seat has been counted, or taken out of the count.
  void NoteTask(const State& state, const Task& task, bool came);
  void NoteTokenFreed(TokenId id);
  // Call when a region has gained or lost a domain.
  void NoteDomainsChanged();

  [[nodiscard]] bool HasWoken() const { return !woken_.empty(); }
  // It stays watched until it is removed.
  ShapeId PopWoken() { return woken_.Pop(); }

 private:
  friend struct Reflection;

  template <typename IdType>
  using Watchers = absl::btree_set<std::pair<IdType, ShapeId>>;

  template <typename IdType>
  void Wake(const Watchers<IdType>& watchers, IdType id);

  Watchers<TallyId> of_tallies_;
  Watchers<TokenId> of_tokens_;
  IdSet<ShapeId> spreading_;
  IdSet<ShapeId> woken_;
};

}  // namespace berth
