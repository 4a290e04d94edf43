#include "core/placement/node_index.h"

namespace berth {
namespace {

// Heavier nodes lie nearer the root. A fixed scramble of the id balances the tree as well as chance would, and the
// same way in every run.
uint64_t WeightOf(NodeId node) {
  uint64_t bits = (node.index + uint64_t{1}) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 31)) * 0xd6e8feb86659fd93;
  return bits ^ (bits >> 32);
}

}  // namespace

bool NodeIndex::Before(NodeId left, NodeId right) const {
  const Entry& first = entries_[left];
  const Entry& second = entries_[right];
  return first.rank != second.rank ? first.rank < second.rank : first.name < second.name;
}

void NodeIndex::Put(NodeId node, const std::string& name, NodeRank rank, const Lanes& free) {
  Erase(node);
  Entry& entry = entries_[node];
  if (entry.name != name) entry.name = name;
  entry.rank = rank;
  entry.free = entry.most_free = free;
  entry.present = true;
  entry.parent = {};
  NodeId* link = &root_;
  while (*link) {
    entry.parent = *link;
    Entry& above = entries_[*link];
    above.most_free.RaiseTo(free);
    link = &above.children[Before(node, *link) ? 0 : 1];
  }
  *link = node;
  while (entry.parent && WeightOf(node) > WeightOf(entry.parent)) RotateUp(node);
}

void NodeIndex::Erase(NodeId node) {
  Entry& entry = entries_[node];
  if (!entry.present) return;
  auto& [left, right] = entry.children;
  while (left && right) RotateUp(WeightOf(left) > WeightOf(right) ? left : right);
  const NodeId child = left ? left : right;
  LinkTo(node) = child;
  if (child) entries_[child].parent = entry.parent;
  for (NodeId above = entry.parent; above && Recompute(above);) above = entries_[above].parent;
  entry.children = {};
  entry.present = false;
}

NodeIndex::Found NodeIndex::First(const Lanes& need, uint32_t max_steps, absl::FunctionRef<bool(NodeId)> accept) const {
  Found found;
  Search(root_, need, max_steps, accept, found);
  return found;
}

void NodeIndex::Search(NodeId at, const Lanes& need, uint32_t max_steps, absl::FunctionRef<bool(NodeId)> accept,
                       Found& found) const {
  for (; at && entries_[at].most_free.Covers(need); at = entries_[at].children[1]) {
    found.gave_up = ++found.steps > max_steps;
    if (found.gave_up) return;
    Search(entries_[at].children[0], need, max_steps, accept, found);
    if (found.node || found.gave_up) return;
    if (entries_[at].free.Covers(need) && accept(at)) {
      found.node = at;
      return;
    }
  }
}

NodeId& NodeIndex::LinkTo(NodeId node) {
  const NodeId parent = entries_[node].parent;
  if (!parent) return root_;
  auto& [left, right] = entries_[parent].children;
  return left == node ? left : right;
}

void NodeIndex::RotateUp(NodeId node) {
  Entry& entry = entries_[node];
  const NodeId parent = entry.parent;
  Entry& above = entries_[parent];
  const size_t side = above.children[0] == node ? 0 : 1;
  const NodeId inner = entry.children[1 - side];
  LinkTo(parent) = node;
  entry.parent = above.parent;
  entry.children[1 - side] = parent;
  above.parent = node;
  above.children[side] = inner;
  if (inner) entries_[inner].parent = parent;
  entry.most_free = above.most_free;
  Recompute(parent);
}

bool NodeIndex::Recompute(NodeId node) {
  Entry& entry = entries_[node];
  Lanes most = entry.free;
  for (const NodeId child : entry.children) {
    if (child) most.RaiseTo(entries_[child].most_free);
  }
  return std::exchange(entry.most_free, most).values != most.values;
}

}  // namespace berth
