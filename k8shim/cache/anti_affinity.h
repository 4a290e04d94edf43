#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "k8shim/cache/cache.h"

namespace berth::k8shim {

// Knows which waiting pods the required anti-affinity of a bound pod is aimed at. A waiting pod is tested only against
// the terms that name one of its labels or none; all waiting pods are looked at only when a term comes, goes or gets
// another first holder. Not thread-safe.
class AntiAffinityIndex {
 public:
  // The cache, which gives the labels of namespaces, must outlive this.
  explicit AntiAffinityIndex(const Cache& cache) : cache_(cache) {}

  // Follow the cache's changes. Each returns the other pods for which Opponent has changed.
  std::vector<PodPtr> OnPodChanged(const PodPtr& before, const PodPtr& after);
  std::vector<PodPtr> OnNamespaceChanged(const std::string& name);

  // The first bound pod, as "namespace/name", that objects to this waiting pod. Empty if none does.
  [[nodiscard]] absl::string_view Opponent(absl::string_view uid) const;

 private:
  // Each term's holders, as "namespace/name".
  using Terms = absl::node_hash_map<PodTerm, std::set<std::string>>;

  void Hold(const PodTerm& term, const std::string& holder, std::vector<PodPtr>& changed);
  void Drop(const PodTerm& term, const std::string& holder, std::vector<PodPtr>& changed);
  void ReviewMatches(const PodTerm& term, std::vector<PodPtr>& changed);
  // Returns whether its opponent changed.
  bool Review(const Pod& pod);

  const Cache& cache_;
  Terms terms_;
  // By a "key=value" of which a matching pod must have one, or under "" if the term needs none.
  absl::flat_hash_map<std::string, absl::flat_hash_set<const Terms::value_type*>> terms_by_label_;
  absl::flat_hash_set<PodPtr> waiting_;
  absl::flat_hash_map<std::string, std::string> opponents_;
};

}  // namespace berth::k8shim
