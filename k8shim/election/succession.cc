#include "k8shim/election/succession.h"

#include <utility>

#include "common/logging.h"
#include "common/metrics_page.h"

namespace berth::k8shim {

Succession::Succession(ApiClient& api, Timers& timers, Watches& watches, Subscriptions& subscriptions, Options options,
                       Elector::Hooks hooks)
    : api_(api),
      timers_(timers),
      watches_(watches),
      subscriptions_(subscriptions),
      options_(std::move(options)),
      on_change_(std::exchange(hooks.on_change, [this] { OnLeaseChanged(); })),
      elector_(api, timers, options_.elector, std::move(hooks)) {
  watches_.Withhold();
  subscriptions_.StartWith([this](Subscription subscription) { deferred_.push_back(std::move(subscription)); });
  subscriptions_.StartWith(nullptr);
  subscriptions_.Add(elector_.Subscribe());
  if (options_.pod_name.empty()) return;
  label_.emplace(api, timers, options_.elector.lease, options_.pod_name,
                 [this] { return may_label_ ? elector_.held() : nullptr; });
  subscriptions_.Add(label_->Subscribe());
}

void Succession::AddMetrics(MetricsPage& page) const {
  page.Gauge("berth_k8shim_leader", "1 while this shim holds the Lease.", {}, elector_.held() != nullptr ? 1 : 0);
  page.Gauge("berth_k8shim_standby_pods", "Pods that a standby keeps ready.", {},
             static_cast<double>(watches_.withheld_pod_count()));
  if (!caught_up_) return;
  page.Gauge("berth_k8shim_catch_up_seconds", "How long it took from getting the Lease to a current cache.",
             {{"by", catch_up_->listed() ? "list" : "watch"}}, absl::ToDoubleSeconds(catch_up_time_));
}

void Succession::OnLeaseChanged() {
  if (!catch_up_) {
    led_at_ = timers_.Now();
    const auto nudge = [this] {
      may_label_ = true;
      if (label_) label_->Review();
      return label_.has_value();
    };
    catch_up_.emplace(api_, timers_, options_.elector.lease.space,
                      CatchUp::Hooks{.version = std::bind_front(&Watches::pods_version, &watches_),
                                     .nudge = nudge,
                                     .list = std::bind_front(&Watches::ListPodsAgain, &watches_),
                                     .done = [this] { OnCaughtUp(); }});
    for (Subscription& subscription : std::exchange(deferred_, {})) subscriptions_.Add(std::move(subscription));
  }
  if (label_) label_->Review();
  on_change_();
}

void Succession::OnCaughtUp() {
  watches_.Release();
  caught_up_ = true;
  catch_up_time_ = timers_.Now() - led_at_;
  LogInfo("caught up in %.3f s", absl::ToDoubleSeconds(catch_up_time_));
  on_change_();
}

}  // namespace berth::k8shim
