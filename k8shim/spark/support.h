#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "common/metrics_page.h"
#include "k8shim/shim.h"
#include "k8shim/spark/capacity_marker.h"
#include "k8shim/spark/context.h"
#include "k8shim/spark/demands.h"
#include "k8shim/spark/dialect.h"
#include "k8shim/spark/extender.h"
#include "k8shim/spark/install.h"
#include "k8shim/spark/reservations.h"
#include "k8shim/spark/statistics.h"

namespace berth::k8shim::spark {

// Adds to a shim all that Palantir's k8s-spark-scheduler does. Not thread-safe.
class Support {
 public:
  struct Options {
    Install install;
    bool replaces_palantir = false;  // As in Context.
    bool extender = false;
    absl::Duration extender_hold = absl::Minutes(1);
  };

  // Construct it before the shim has a pod. What it is given must outlive it, and do no work afterwards.
  Support(Shim& shim, Timers& timers, Options options);

  // Only for an extender. As Extender::Filter.
  void Filter(Call call, Extender::Reply reply) { extender_->Filter(std::move(call), std::move(reply)); }
  void AddMetrics(MetricsPage& page) const;

 private:
  // Returns whether the shim is to write the cause on the pod.
  bool OnRefused(const std::string& uid, const Condition& why);

  const Install install_;
  const Context context_;
  Reservations reservations_;
  Demands demands_;
  CapacityMarker capacity_marker_;
  Statistics statistics_;
  std::unique_ptr<Extender> extender_;  // Null unless it is one.
  SparkDialect dialect_;
};

}  // namespace berth::k8shim::spark
