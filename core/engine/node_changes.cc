#include "core/engine/node_changes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/engine/census_changes.h"
#include "core/history/records.h"
#include "core/model/shared_rows.h"

namespace berth {
namespace {

void NoteLandscapeChange(Books& books) {
  ++books.state.landscape;
  ++books.moves.node_version;
  ++books.gangs.room_version;
  books.gangs.NoteFreedRoom(books.now);
}

// Returns what the node was.
std::optional<NodeSpec> Undeclare(Books& books, NodeId id) {
  State& state = books.state;
  Node& node = state.nodes[id];
  if (!node.declared) return std::nullopt;
  books.dispatcher.RemoveNode(state, id);
  books.DoubtReservationsOn(id);
  if (node.slots > 0) books.gangs.edited_nodes.Insert(id);
  NoteLandscapeChange(books);
  RemoveFromCensus(books, id);
  state.capacity.Subtract(node.capacity);
  --state.declared_nodes;
  Release(state, std::exchange(node.capacity, {}));
  node.declared = false;
  return std::exchange(node.spec, {});
}

bool OffersTooMany(const State& state, const NamedAmounts& capacity) {
  const auto offered = static_cast<size_t>(state.capacity.end() - state.capacity.begin());
  const auto added = std::ranges::count_if(
      capacity, [&](const auto& amount) { return state.capacity[state.resources.Find(amount.first)] == 0; });
  return offered + added > kMaxOfferedResources;
}

}  // namespace

void UpsertNode(Books& books, NodeSpec spec) {
  State& state = books.state;
  const NodeId id = state.nodes.FindOrAdd(spec.name).first;
  Node& node = state.nodes[id];
  node.snapshot = state.snapshot;
  if (node.declared && node.spec == spec) return;
  const std::optional<NodeSpec> before = Undeclare(books, id);
  if (OffersTooMany(state, spec.capacity)) {
    books.said.rejections.push_back(
        {Rejection::Kind::kNode, spec.name,
         absl::StrCat("capacity: the partition's nodes would offer more than ", kMaxOfferedResources, " resources")});
    spec.rejected = true;
  }
  RecordNodeChange(state, before ? &*before : nullptr, spec.rejected ? nullptr : &spec);
  if (spec.rejected) {
    DropNodeIfUnused(state, id);
    return;
  }
  node.declared = true;
  node.capacity = AcquireResources(state, spec.capacity);
  node.spec = std::move(spec);
  state.capacity.Add(node.capacity);
  ++state.declared_nodes;
  AddToCensus(books, id);
  books.dispatcher.AddNode(state, id);
  NoteLandscapeChange(books);
}

void RemoveNode(Books& books, NodeId id) {
  if (const std::optional<NodeSpec> before = Undeclare(books, id)) RecordNodeChange(books.state, &*before, nullptr);
  DropNodeIfUnused(books.state, id);
}

void DropNodeIfUnused(State& state, NodeId id) {
  if (!state.nodes.Contains(id) || state.nodes[id].declared) return;
  if (state.node_tasks.Of(id).empty() && state.node_reservations.Of(id).empty()) state.nodes.Remove(id);
}

}  // namespace berth
