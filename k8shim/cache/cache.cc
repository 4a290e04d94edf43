#include "k8shim/cache/cache.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_set.h"

namespace berth::k8shim {
namespace {

void SortBoundThenOldest(std::vector<PodPtr>& pods) {
  std::ranges::sort(pods, [](const PodPtr& left, const PodPtr& right) {
    if (left->bound() != right->bound()) return left->bound();
    return std::tie(left->create_time, left->space, left->name) <
           std::tie(right->create_time, right->space, right->name);
  });
}

// The keys of `known` that no item of `listed` has.
template <typename Map, typename Item, typename KeyOf>
std::vector<std::string> Missing(const Map& known, const std::vector<Item>& listed, KeyOf key_of) {
  std::vector<std::string> missing;
  if (known.empty()) return missing;
  absl::flat_hash_set<absl::string_view> keys;
  for (const Item& item : listed) keys.insert(std::invoke(key_of, item));
  for (const auto& [key, value] : known) {
    if (!keys.contains(key)) missing.emplace_back(key);
  }
  return missing;
}

}  // namespace

PodPtr Cache::Share(Pod pod) {
  shapes_.Share(pod.shape);
  label_sets_.Share(pod.labels);
  term_lists_.Share(pod.anti_affinity);
  return std::make_shared<const Pod>(std::move(pod));
}

void Cache::SetPod(const PodPtr& pod) {
  const PodPtr before = FindPod(pod->uid);
  if (before != nullptr) {
    if (*before == *pod) return;
    Unlink(*before);
  } else if (const auto namesake = pods_by_name_.find({pod->space, pod->name}); namesake != pods_by_name_.end()) {
    RemovePod(namesake->second->uid);
  }
  Link(pod);
  observer_.OnPodChanged(before, pod);
}

void Cache::SetNode(Node node) {
  if (const Node* known = FindNode(node.name)) {
    if (*known == node) return;
    if (known->uid != node.uid) RemoveNode(node.name);
  }
  Node& kept = nodes_[node.name];
  kept = std::move(node);
  observer_.OnNodeChanged(kept.name, &kept);
}

void Cache::SetNamespace(const std::string& name, Labels labels) {
  if (const Labels* known = FindNamespace(name); known != nullptr && *known == labels) return;
  namespaces_[name] = std::move(labels);
  observer_.OnNamespaceChanged(name);
}

void Cache::RemovePod(absl::string_view uid) {
  const PodPtr pod = FindPod(uid);
  if (pod == nullptr) return;
  Unlink(*pod);
  observer_.OnPodChanged(pod, nullptr);
}

void Cache::RemoveNode(const std::string& name) {
  if (nodes_.erase(name) > 0) observer_.OnNodeChanged(name, nullptr);
}

void Cache::RemoveNamespace(const std::string& name) {
  if (namespaces_.erase(name) > 0) observer_.OnNamespaceChanged(name);
}

void Cache::ReplacePods(std::vector<PodPtr> pods) {
  for (const std::string& uid : Missing(pods_, pods, &Pod::uid)) RemovePod(uid);
  // So that room is taken before anything asks for it.
  SortBoundThenOldest(pods);
  for (const PodPtr& pod : pods) SetPod(pod);
}

void Cache::ReplaceNodes(std::vector<Node> nodes) {
  for (const std::string& name : Missing(nodes_, nodes, &Node::name)) RemoveNode(name);
  for (Node& node : nodes) SetNode(std::move(node));
}

void Cache::ReplaceNamespaces(std::vector<std::pair<std::string, Labels>> namespaces) {
  for (const std::string& name : Missing(namespaces_, namespaces, &std::pair<std::string, Labels>::first)) {
    RemoveNamespace(name);
  }
  for (auto& [name, labels] : namespaces) SetNamespace(name, std::move(labels));
}

PodPtr Cache::FindPod(absl::string_view uid) const {
  const auto pod = pods_.find(uid);
  return pod == pods_.end() ? nullptr : pod->second;
}

const Node* Cache::FindNode(absl::string_view name) const {
  const auto node = nodes_.find(name);
  return node == nodes_.end() ? nullptr : &node->second;
}

const Labels* Cache::FindNamespace(absl::string_view name) const {
  const auto labels = namespaces_.find(name);
  return labels == namespaces_.end() ? nullptr : &labels->second;
}

std::vector<PodPtr> Cache::Pods() const {
  std::vector<PodPtr> pods;
  pods.reserve(pods_.size());
  for (const auto& [uid, pod] : pods_) pods.push_back(pod);
  SortBoundThenOldest(pods);
  return pods;
}

void Cache::Link(const PodPtr& pod) {
  pods_.emplace(pod->uid, pod);
  pods_by_name_.try_emplace({pod->space, pod->name}, pod.get());
  if (pod->bound()) usage_.Add(pod->node, pod->shape->request);
}

void Cache::Unlink(const Pod& pod) {
  if (pod.bound()) usage_.Subtract(pod.node, pod.shape->request);
  pods_by_name_.erase({pod.space, pod.name});
  pods_.erase(pod.uid);
}

}  // namespace berth::k8shim
