#include "core/census/selections.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <string_view>

#include "core/placement/node_selection.h"

namespace berth {
namespace {

constexpr uint64_t kMarkOfAll = 0;

// The same in every run, unlike Abseil's. A collision only adds a candidate.
uint64_t MarkOf(absl::string_view text) { return std::hash<std::string_view>()({text.data(), text.size()}); }
uint64_t MarkOf(absl::string_view key, absl::string_view value) { return (MarkOf(key) * 31) + MarkOf(value); }

template <typename Visit>
void ForEachMark(const Identity& identity, Visit visit) {
  visit(MarkOf(identity.scope));
  for (const auto& [key, value] : identity.labels) visit(MarkOf(key, value));
}

// Stops once there are `most`.
template <typename IdType>
void AppendMarked(const absl::btree_set<std::pair<uint64_t, IdType>>& index, uint64_t mark, std::vector<IdType>& ids,
                  size_t most = std::numeric_limits<size_t>::max()) {
  for (auto entry = index.lower_bound({mark, IdType{0}}); entry != index.end() && entry->first == mark; ++entry) {
    if (ids.size() == most) return;
    ids.push_back(entry->second);
  }
}

template <typename IdType>
void MakeDistinct(std::vector<IdType>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

bool IsInScope(const State& state, const TaskSelector& selector, const std::string& scope) {
  if (std::ranges::binary_search(selector.scopes, scope)) return true;
  if (!selector.scope_labels) return false;
  const auto known = state.census.scopes.find(scope);
  return MeetsAll(*selector.scope_labels, known == state.census.scopes.end() ? Labels() : known->second.labels);
}

bool Matches(const State& state, const Selection& selection, const Identity& identity) {
  return std::ranges::all_of(selection.selectors, [&](const TaskSelector& selector) {
    return selector.labels && MeetsAll(*selector.labels, identity.labels) && IsInScope(state, selector, identity.scope);
  });
}

// Lists of marks of which a match must have one.
std::vector<std::vector<uint64_t>> NecessaryMarks(const std::vector<TaskSelector>& selectors) {
  std::vector<std::vector<uint64_t>> lists;
  for (const TaskSelector& selector : selectors) {
    if (!selector.labels) return {{}};
    for (const Requirement& requirement : *selector.labels) {
      if (requirement.op != Operator::kIn) continue;
      std::vector<uint64_t>& marks = lists.emplace_back();
      for (const std::string& value : requirement.values) marks.push_back(MarkOf(requirement.key, value));
    }
    if (selector.scope_labels) continue;
    std::vector<uint64_t>& marks = lists.emplace_back();
    for (const std::string& scope : selector.scopes) marks.push_back(MarkOf(scope));
  }
  return lists;
}

// The list that the fewest identities have. Finding it costs about as much as that list is long.
std::vector<uint64_t> ChooseMarks(const Census& census, const std::vector<TaskSelector>& selectors) {
  const std::vector<std::vector<uint64_t>> lists = NecessaryMarks(selectors);
  if (lists.empty()) return {kMarkOfAll};
  for (size_t too_many = 2;; too_many *= 4) {
    for (const std::vector<uint64_t>& marks : lists) {
      std::vector<IdentityId> marked;
      for (const uint64_t mark : marks) AppendMarked(census.identities_by_mark, mark, marked, too_many);
      if (marked.size() < too_many) return marks;
    }
  }
}

void List(State& state, IdentityId id) {
  ForEachMark(state.identities[id], [&](uint64_t mark) { state.census.identities_by_mark.emplace(mark, id); });
}

}  // namespace

IdentityId AcquireIdentity(State& state, absl::string_view scope, const Labels& labels) {
  std::string key;
  key.reserve(sizeof(uint32_t) + scope.size() + labels.key().size());
  AppendToKey(scope, key);
  key += labels.key();
  const auto [id, added] = state.identities.FindOrAdd(key);
  Identity& identity = state.identities[id];
  if (added) {
    identity.scope = std::string(scope);
    identity.labels = labels;
    if (state.census.lists_identities) {
      List(state, id);
      identity.selections = FindSelections(state, identity);
    }
  }
  ++identity.users;
  return id;
}

void Release(State& state, IdentityId id) {
  Census& census = state.census;
  if (--state.identities[id].users > 0) return;
  if (census.lists_identities) {
    ForEachMark(state.identities[id], [&](uint64_t mark) { census.identities_by_mark.erase({mark, id}); });
    census.newly_guarded.Erase(id);
  }
  state.identities.Remove(id);
}

SelectionId AcquireSelection(State& state, std::vector<TaskSelector> selectors, absl::string_view scope) {
  Census& census = state.census;
  std::string key;
  for (TaskSelector& selector : selectors) {
    if (selector.scopes.empty() && !selector.scope_labels) selector.scopes.emplace_back(scope);
    AppendToKey(selector, key);
  }
  const auto [id, added] = census.selections.FindOrAdd(key);
  Selection& selection = census.selections[id];
  ++selection.users;
  if (!added) return id;

  if (!std::exchange(census.lists_identities, true)) {
    for (const IdentityId identity : state.identities) List(state, identity);
  }
  selection.selectors = std::move(selectors);
  selection.marks = ChooseMarks(census, selection.selectors);
  for (const uint64_t mark : selection.marks) census.selections_by_mark.emplace(mark, id);
  for (const IdentityId identity : IdentitiesIn(state, id)) {
    std::vector<SelectionId>& selections = state.identities[identity].selections;
    selections.insert(std::ranges::lower_bound(selections, id), id);
  }
  return id;
}

void Release(State& state, SelectionId id) {
  Census& census = state.census;
  if (--census.selections[id].users > 0) return;
  for (const IdentityId identity : IdentitiesIn(state, id)) std::erase(state.identities[identity].selections, id);
  for (const uint64_t mark : census.selections[id].marks) census.selections_by_mark.erase({mark, id});
  census.selections.Remove(id);
}

std::vector<IdentityId> IdentitiesIn(const State& state, SelectionId id) {
  const Selection& selection = state.census.selections[id];
  std::vector<IdentityId> ids;
  for (const uint64_t mark : selection.marks) {
    if (mark == kMarkOfAll) {
      for (const IdentityId identity : state.identities) ids.push_back(identity);
    } else {
      AppendMarked(state.census.identities_by_mark, mark, ids);
    }
  }
  MakeDistinct(ids);
  std::erase_if(ids, [&](IdentityId identity) { return !Matches(state, selection, state.identities[identity]); });
  return ids;
}

std::vector<IdentityId> IdentitiesOf(const State& state, absl::string_view scope) {
  std::vector<IdentityId> ids;
  AppendMarked(state.census.identities_by_mark, MarkOf(scope), ids);
  return ids;
}

std::vector<SelectionId> FindSelections(const State& state, const Identity& identity) {
  const Census& census = state.census;
  std::vector<SelectionId> ids;
  AppendMarked(census.selections_by_mark, kMarkOfAll, ids);
  ForEachMark(identity, [&](uint64_t mark) { AppendMarked(census.selections_by_mark, mark, ids); });
  MakeDistinct(ids);
  std::erase_if(ids, [&](SelectionId id) { return !Matches(state, census.selections[id], identity); });
  return ids;
}

}  // namespace berth
