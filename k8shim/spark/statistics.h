#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "common/histogram.h"
#include "common/metrics_page.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/spark/context.h"
#include "k8shim/spark/demands.h"

namespace berth::k8shim::spark {

struct Failure {
  absl::Time time = absl::InfinitePast();
  std::string outcome;
};

// Splits a pod's wait by Palantir's types of waste. `demand` may be null.
std::vector<std::pair<std::string, absl::Duration>> SplitWaste(absl::Time created, const Demand* demand,
                                                               const Failure& last_failure, absl::Time scheduled);

// Palantir's metrics, in Prometheus's form.
class Statistics final : public GangObserver {
 public:
  // Further instance groups are counted as "other", since anybody's pod may name a new one.
  static constexpr size_t kMaxInstanceGroups = 100;

  Statistics(const Context& context, const Demands& demands) : context_(context), demands_(demands) {}

  // The waiting pod has been told `why`.
  void OnRefused(const Pod& pod, const Condition& why);
  void AddTo(MetricsPage& page) const;

 private:
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;

  void OnScheduled(const Pod& pod);
  std::string GroupLabel(const Gang* gang);
  void AddRoom(MetricsPage& page) const;

  const Context context_;
  const Demands& demands_;
  std::set<std::string> groups_;
  absl::flat_hash_map<std::string, Failure> last_failures_;  // Of waiting pods, by UID.
  // The last part of each key is the instance group.
  std::map<std::tuple<std::string, std::string, std::string>, uint64_t> outcomes_;  // By role and outcome.
  std::map<std::pair<std::string, std::string>, Histogram> waits_;                  // By role.
  std::map<std::pair<std::string, std::string>, Histogram> waste_by_group_;         // By type.
  std::map<std::string, Histogram> waste_;
};

}  // namespace berth::k8shim::spark
