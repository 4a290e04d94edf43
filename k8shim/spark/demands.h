#pragma once

#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/spark/context.h"
#include "k8shim/spark/objects.h"
#include "k8shim/spark/store.h"

namespace berth::k8shim::spark {

// Keeps a Demand for each driver or executor that has lacked nodes, until it is bound or gone.
class Demands final : public GangObserver {
 public:
  explicit Demands(const Context& context);

  // The waiting pod has been told `why`.
  void OnRefused(const Pod& pod, const Condition& why);
  // Null if it has none.
  [[nodiscard]] const Demand* Of(const Pod& pod) const;
  [[nodiscard]] size_t size() const { return store_.size(); }

 private:
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnStatus(const Gang& gang, const GangStatus& before) override;

  void Touch(const Pod& pod) { store_.Touch(pod.space, DemandName(pod)); }
  void TouchWaiting();
  [[nodiscard]] std::optional<DemandSpec> Needs(const Pod& pod) const;
  [[nodiscard]] std::optional<ApiRequest> Compose(const std::string& space, const std::string& name,
                                                  const Demand* stored) const;

  const Context context_;
  Store<Demand> store_;
  // Waiting pods that only nodes refuse, by UID.
  absl::flat_hash_set<std::string> short_of_nodes_;
};

}  // namespace berth::k8shim::spark
