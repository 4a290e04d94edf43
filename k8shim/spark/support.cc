#include "k8shim/spark/support.h"

#include <functional>

#include "k8shim/spark/members.h"

namespace berth::k8shim::spark {

Support::Support(Shim& shim, Timers& timers, Options options)
    : install_(std::move(options.install)),
      context_{.install = install_,
               .cache = shim.parts().cache,
               .gangs = shim.parts().gangs,
               .subscriptions = shim.parts().subscriptions,
               .writes = shim.parts().gang_writes,
               .timers = timers,
               .replaces_palantir = options.replaces_palantir},
      reservations_(context_,
                    [this](const Pod& driver) { return extender_ == nullptr ? nullptr : extender_->NodeOf(driver); }),
      demands_(context_),
      capacity_marker_(context_),
      statistics_(context_, demands_),
      dialect_(
          install_, [this](const Gang& gang) { return reservations_.Recall(gang); },
          [this](const Pod& driver) { return extender_ != nullptr && extender_->HasLapsed(driver); }) {
  Gangs& gangs = context_.gangs;
  gangs.AddDialect(dialect_);
  gangs.AddObserver(reservations_);
  gangs.AddObserver(demands_);
  gangs.AddObserver(capacity_marker_);
  gangs.AddObserver(statistics_);
  shim.parts().explainer.SetFilter(std::bind_front(&Support::OnRefused, this));
  if (!options.extender) return;
  extender_ = std::make_unique<Extender>(context_, options.extender_hold, std::bind_front(&Shim::Reconcile, &shim));
  gangs.AddObserver(*extender_);
  shim.parts().outside_binder = extender_.get();
}

void Support::AddMetrics(MetricsPage& page) const {
  statistics_.AddTo(page);
  const auto objects = [&](const char* type, size_t count) {
    page.Gauge("foundry_spark_scheduler_cache_objects_count", "Objects that the API server has shown.",
               {{"objecttype", type}}, static_cast<double>(count));
  };
  objects("resourcereservations", reservations_.size());
  objects("demands", demands_.size());
}

bool Support::OnRefused(const std::string& uid, const Condition& why) {
  const PodPtr pod = context_.cache.FindPod(uid);
  if (IsJob(context_.gangs.GangOf(*pod))) {
    demands_.OnRefused(*pod, why);
    statistics_.OnRefused(*pod, why);
  }
  if (extender_ == nullptr || !extender_->Binds(*pod)) return true;
  extender_->OnRefused(*pod, why);
  return false;
}

}  // namespace berth::k8shim::spark
