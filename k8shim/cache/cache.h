#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "k8shim/cache/interner.h"
#include "k8shim/cache/ledger.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

using PodPtr = std::shared_ptr<const Pod>;

void SortBoundThenOldest(std::vector<PodPtr>& pods);

// The objects that the API server has shown. Not thread-safe.
class Cache {
 public:
  // Hears of each real change, once the cache shows it. It must not change the cache.
  class Observer {
   public:
    virtual ~Observer() = default;
    // `before` is null for a new pod, and `after` for one that is gone. Both have the same UID.
    virtual void OnPodChanged(const PodPtr& before, const PodPtr& after) = 0;
    // `node` is null if it is gone.
    virtual void OnNodeChanged(const std::string& name, const Node* node) = 0;
    virtual void OnNamespaceChanged(const std::string& name) = 0;
    // `budget` is null if it is gone.
    virtual void OnBudgetChanged(const std::string& /*id*/, const Budget* /*budget*/) {}
    // The priority class has begun or ceased to opt its pods out of preemption.
    virtual void OnPriorityClassChanged(const std::string& /*name*/) {}
    // Once for a whole list, so that no half-applied one is ever seen.
    virtual void OnConfigMapsChanged() {}
  };

  explicit Cache(Observer& observer) : observer_(observer) {}

  // Makes the pod share its shape, labels and other parts with its equals.
  PodPtr Share(Pod pod);

  // An object that has the name of a known one but another UID removes that first. Pods must come from Share.
  void SetPod(const PodPtr& pod);
  void SetNode(Node node);
  // One that has lost its quota keeps an empty one, which returns its queues to their templates.
  void SetNamespace(Namespace space);
  void SetBudget(Budget budget);
  void SetOptedOutClass(const std::string& name);
  void SetConfigMap(ConfigMap map);

  void RemovePod(absl::string_view uid);
  void RemoveNode(const std::string& name);
  void RemoveNamespace(const std::string& name);
  void RemoveBudget(const std::string& id);
  void RemoveOptedOutClass(const std::string& name);
  void RemoveConfigMap(const std::string& name);

  // Each applies a whole list as the difference from what is known.
  void ReplacePods(std::vector<PodPtr> pods);
  void ReplaceNodes(std::vector<Node> nodes);
  void ReplaceNamespaces(std::vector<Namespace> namespaces);
  void ReplaceBudgets(std::vector<Budget> budgets);
  void ReplaceOptedOutClasses(const std::vector<std::string>& names);
  void ReplaceConfigMaps(std::vector<ConfigMap> maps);

  // Null if unknown. A plain pointer is valid until the cache changes.
  [[nodiscard]] PodPtr FindPod(absl::string_view uid) const;
  [[nodiscard]] PodPtr FindPodByName(absl::string_view space, absl::string_view name) const;
  [[nodiscard]] const Node* FindNode(absl::string_view name) const;
  [[nodiscard]] const Namespace* FindNamespace(absl::string_view name) const;
  [[nodiscard]] const Labels* FindNamespaceLabels(absl::string_view name) const;
  [[nodiscard]] const ConfigMap* FindConfigMap(absl::string_view name) const;

  // Whether the pod, or else its priority class, asks that it not be preempted.
  [[nodiscard]] bool IsOptedOut(const Pod& pod) const;

  // Whether the pod has a Mobility, and is not of a Job that would count its eviction as a failure.
  [[nodiscard]] bool IsMobile(const Pod& pod) const;
  // By UID. The observer does not hear of it. Returns whether it is news.
  bool SetJobTolerant(const std::string& uid, bool tolerates_eviction);

  // In no order.
  [[nodiscard]] std::vector<PodPtr> PodsWhere(absl::FunctionRef<bool(const Pod&)> holds) const;
  // Bound pods first, and within each group the oldest first.
  [[nodiscard]] std::vector<PodPtr> Pods() const;
  [[nodiscard]] size_t pod_count() const { return pods_.size(); }
  [[nodiscard]] const absl::node_hash_map<std::string, Node>& nodes() const { return nodes_; }
  [[nodiscard]] const absl::flat_hash_map<std::string, Namespace>& namespaces() const { return namespaces_; }
  [[nodiscard]] const absl::flat_hash_map<std::string, Budget>& budgets() const { return budgets_; }
  // What bound pods take, also on nodes that are not known.
  [[nodiscard]] const Ledger& usage() const { return usage_; }

 private:
  void Link(const PodPtr& pod);
  void Unlink(const Pod& pod);

  Observer& observer_;
  Interner<Shape> shapes_;
  Interner<Labels> label_sets_;
  Interner<Membership> memberships_;
  Interner<std::string> names_;
  Interner<Mobility> mobilities_;
  Interner<Copy> copies_;
  // The keys of these two point into the pods.
  absl::flat_hash_map<absl::string_view, PodPtr> pods_;
  absl::flat_hash_map<std::pair<absl::string_view, absl::string_view>, const Pod*> pods_by_name_;
  absl::node_hash_map<std::string, Node> nodes_;
  absl::flat_hash_map<std::string, Namespace> namespaces_;
  absl::flat_hash_map<std::string, Budget> budgets_;
  absl::flat_hash_set<std::string> opted_out_classes_;
  absl::flat_hash_set<std::string> tolerant_jobs_;
  absl::flat_hash_map<std::string, ConfigMap> config_maps_;
  Ledger usage_;
};

}  // namespace berth::k8shim
