#include "k8shim/migration/support.h"

#include <functional>
#include <utility>

#include "common/metrics_page.h"
#include "k8shim/migration/jobs.h"
#include "k8shim/migration/moves.h"
#include "k8shim/shim.h"

namespace berth::k8shim::migration {
namespace {

constexpr int kMaxInFlight = 8;

}  // namespace

struct Support::State {
  State(Shim& shim, ApiClient& api, Timers& timers, PodCaller& caller, const Settings& settings)
      : lane(api, timers, {.max_in_flight = kMaxInFlight, .must_yield = [&shim] { return !shim.MayWrite(); }}),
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

  Lane lane;
  Context context;
  Moves moves;
  Jobs jobs;
  bool watching_jobs = false;
};

Support::Support(Shim& shim, ApiClient& api, Timers& timers, PodCaller& caller, const Settings& settings)
    : state_(std::make_unique<State>(shim, api, timers, caller, settings)) {
  shim.parts().extensions.push_back(&state_->moves);
  Subscriptions& subscriptions = shim.parts().subscriptions;
  // A cluster without the CRD does not pay for a watch of its Jobs.
  subscriptions.Add(state_->moves.Subscribe([state = state_.get(), &subscriptions, &shim] {
    if (std::exchange(state->watching_jobs, true)) return;
    Subscription jobs = state->jobs.Subscribe();
    jobs.awaited = !shim.connected();
    subscriptions.Add(std::move(jobs));
  }));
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
