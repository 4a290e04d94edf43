#include "k8shim/migration/support.h"

#include <functional>
#include <utility>

#include "common/metrics_page.h"
#include "k8shim/migration/jobs.h"
#include "k8shim/migration/moves.h"
#include "k8shim/migration/requests.h"
#include "k8shim/shim.h"

namespace berth::k8shim::migration {
namespace {

constexpr int kMaxInFlight = 8;

}  // namespace

struct Support::State {
  State(Shim& shim, ApiClient& api, Timers& timers, PodCaller& caller, const Settings& settings)
      : owner(shim),
        lane(api, timers, {.max_in_flight = kMaxInFlight, .must_yield = [&shim] { return !shim.MayWrite(); }}),
        context{.settings = settings,
                .cache = shim.cache(),
                .storage = shim.storage(),
                .timers = timers,
                .caller = caller,
                .api = api,
                .lane = lane,
                .may_write = std::bind_front(&Shim::MayWrite, &shim),
                .connected = std::bind_front(&Shim::connected, &shim)},
        moves(context, shim.parts().events),
        jobs(shim.cache(), timers, std::bind_front(&Shim::Reconcile, &shim)) {}

  // Only once Migrations can be listed, so that a cluster without the CRD does not pay for it.
  void WatchJobs() {
    if (std::exchange(watching_jobs, true)) return;
    Subscription subscription = jobs.Subscribe();
    subscription.awaited = !owner.connected();
    owner.parts().subscriptions.Add(std::move(subscription));
  }

  Shim& owner;
  Lane lane;
  Context context;
  Moves moves;
  Jobs jobs;
  bool watching_jobs = false;
};

Support::Support(Shim& shim, ApiClient& api, Timers& timers, PodCaller& caller, const Settings& settings)
    : state_(std::make_unique<State>(shim, api, timers, caller, settings)) {
  shim.parts().extensions.push_back(&state_->moves);
  shim.parts().subscriptions.Add(state_->moves.Subscribe([this] { state_->WatchJobs(); }));
}

void Support::KeepJobsWarm() {
  state_->owner.parts().subscriptions.Add({.path = MigrationsPath(),
                                           .field_selector = "metadata.name=none",
                                           .set = [](Json /*object*/) { return false; },
                                           .remove = [](const std::string& /*key*/) {},
                                           .listed =
                                               [this](int /*code*/, const std::string& problem) {
                                                 if (problem.empty()) state_->WatchJobs();
                                               }});
}

Support::~Support() = default;

void Support::SetWorkloads(Workloads& workloads) { state_->context.workloads = &workloads; }

bool Support::IsMoving(const std::string& ensemble, const std::string& workload) const {
  return state_->moves.IsMoving(ensemble, workload);
}

void Support::AddMetrics(MetricsPage& page) const {
  const Moves& moves = state_->moves;
  page.Gauge("berth_k8shim_migrations", "Migrations that have not finished.", {},
             static_cast<double>(moves.unfinished_count()));
  for (const auto& [ending, count] : moves.counts().finished) {
    page.Counter("berth_k8shim_migrations_finished_total", "Migrations by their last phase.",
                 {{"quality", std::string(NameOf(ending.first))}, {"phase", std::string(NameOf(ending.second))}},
                 count);
  }
  page.Durations("berth_k8shim_live_pause_seconds", "How long live migrations have paused writes.", {},
                 moves.counts().live_pauses);
}

}  // namespace berth::k8shim::migration
