#include "k8shim/cache/cache.h"

#include <algorithm>
#include <tuple>

namespace berth::k8shim {
namespace {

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

void SortBoundThenOldest(std::vector<PodPtr>& pods) {
  std::ranges::sort(pods, [](const PodPtr& left, const PodPtr& right) {
    if (left->bound() != right->bound()) return left->bound();
    return std::tie(left->create_time, left->space, left->name) <
           std::tie(right->create_time, right->space, right->name);
  });
}

PodPtr Cache::Share(Pod pod) {
  shapes_.Share(pod.shape);
  label_sets_.Share(pod.labels);
  memberships_.Share(pod.membership);
  names_.Share(pod.priority_class);
  names_.Share(pod.scheduler);
  label_sets_.Share(pod.gang_annotations);
  mobilities_.Share(pod.mobility);
  copies_.Share(pod.copy);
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

void Cache::SetNamespace(Namespace space) {
  if (const Namespace* known = FindNamespace(space.name)) {
    if (known->hints != nullptr) {
      QueueHints hints = space.hints == nullptr ? QueueHints() : *space.hints;
      if (known->hints->quota && !hints.quota) hints.quota.emplace();
      space.hints = hints == *known->hints ? known->hints : std::make_shared<const QueueHints>(hints);
    }
    if (*known == space) return;
  }
  const std::string name = space.name;
  namespaces_[name] = std::move(space);
  observer_.OnNamespaceChanged(name);
}

void Cache::SetBudget(Budget budget) {
  Budget& kept = budgets_[budget.id];
  if (kept == budget) return;
  kept = std::move(budget);
  observer_.OnBudgetChanged(kept.id, &kept);
}

void Cache::SetOptedOutClass(const std::string& name) {
  if (opted_out_classes_.insert(name).second) observer_.OnPriorityClassChanged(name);
}

void Cache::SetConfigMap(ConfigMap map) {
  ConfigMap& kept = config_maps_[map.name];
  if (kept == map) return;
  kept = std::move(map);
  observer_.OnConfigMapsChanged();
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

void Cache::RemoveBudget(const std::string& id) {
  if (budgets_.erase(id) > 0) observer_.OnBudgetChanged(id, nullptr);
}

void Cache::RemoveOptedOutClass(const std::string& name) {
  if (opted_out_classes_.erase(name) > 0) observer_.OnPriorityClassChanged(name);
}

void Cache::RemoveConfigMap(const std::string& name) {
  if (config_maps_.erase(name) > 0) observer_.OnConfigMapsChanged();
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

void Cache::ReplaceNamespaces(std::vector<Namespace> namespaces) {
  for (const std::string& name : Missing(namespaces_, namespaces, &Namespace::name)) RemoveNamespace(name);
  for (Namespace& space : namespaces) SetNamespace(std::move(space));
}

void Cache::ReplaceBudgets(std::vector<Budget> budgets) {
  for (const std::string& id : Missing(budgets_, budgets, &Budget::id)) RemoveBudget(id);
  for (Budget& budget : budgets) SetBudget(std::move(budget));
}

void Cache::ReplaceOptedOutClasses(const std::vector<std::string>& names) {
  absl::flat_hash_set<std::string> missing = opted_out_classes_;
  for (const std::string& name : names) {
    missing.erase(name);
    SetOptedOutClass(name);
  }
  for (const std::string& name : missing) RemoveOptedOutClass(name);
}

void Cache::ReplaceConfigMaps(std::vector<ConfigMap> maps) {
  config_maps_.clear();
  for (ConfigMap& map : maps) {
    ConfigMap& kept = config_maps_[map.name];
    kept = std::move(map);
  }
  observer_.OnConfigMapsChanged();
}

PodPtr Cache::FindPod(absl::string_view uid) const {
  const auto pod = pods_.find(uid);
  return pod == pods_.end() ? nullptr : pod->second;
}

PodPtr Cache::FindPodByName(absl::string_view space, absl::string_view name) const {
  const auto pod = pods_by_name_.find({space, name});
  return pod == pods_by_name_.end() ? nullptr : FindPod(pod->second->uid);
}

const Node* Cache::FindNode(absl::string_view name) const {
  const auto node = nodes_.find(name);
  return node == nodes_.end() ? nullptr : &node->second;
}

const Namespace* Cache::FindNamespace(absl::string_view name) const {
  const auto space = namespaces_.find(name);
  return space == namespaces_.end() ? nullptr : &space->second;
}

const Labels* Cache::FindNamespaceLabels(absl::string_view name) const {
  const Namespace* space = FindNamespace(name);
  return space == nullptr ? nullptr : &space->labels;
}

const ConfigMap* Cache::FindConfigMap(absl::string_view name) const {
  const auto map = config_maps_.find(name);
  return map == config_maps_.end() ? nullptr : &map->second;
}

bool Cache::IsOptedOut(const Pod& pod) const {
  return pod.consent == Consent::kWithheld ||
         (pod.priority_class != nullptr && opted_out_classes_.contains(*pod.priority_class));
}

bool Cache::IsMobile(const Pod& pod) const {
  return pod.mobility != nullptr && (!pod.mobility->of_job || tolerant_jobs_.contains(pod.mobility->owner));
}

bool Cache::SetJobTolerant(const std::string& uid, bool tolerates_eviction) {
  return tolerates_eviction ? tolerant_jobs_.insert(uid).second : tolerant_jobs_.erase(uid) > 0;
}

std::vector<PodPtr> Cache::PodsWhere(absl::FunctionRef<bool(const Pod&)> holds) const {
  std::vector<PodPtr> pods;
  for (const auto& [uid, pod] : pods_) {
    if (holds(*pod)) pods.push_back(pod);
  }
  return pods;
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
