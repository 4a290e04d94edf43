#include "k8shim/gangs/support.h"

#include <functional>
#include <initializer_list>
#include <optional>

#include "k8shim/gangs/finished_pods.h"
#include "k8shim/gangs/gang_events.h"
#include "k8shim/gangs/node_guard.h"
#include "k8shim/gangs/placeholders.h"
#include "k8shim/gangs/pod_failer.h"
#include "k8shim/gangs/pod_group_dialect.h"
#include "k8shim/gangs/pod_group_reporter.h"
#include "k8shim/gangs/progress_keeper.h"
#include "k8shim/gangs/sized_dialect.h"
#include "k8shim/gangs/stand_ins.h"
#include "k8shim/gangs/task_group_dialect.h"

namespace berth::k8shim {

struct GangSupport::State {
  State(const Cache& cache, Gangs& gangs, Subscriptions& subscriptions, Lane& lane, EventWriter& event_writer,
        Timers& timers, const GangOptions& options)
      : task_groups(cache, gangs),
        plugin_groups(PodGroupKind::kSchedulerPlugins, gangs, subscriptions, std::bind_front(&State::Report, this)),
        volcano_groups(PodGroupKind::kVolcano, gangs, subscriptions, std::bind_front(&State::Report, this)),
        finished(gangs, dialects(), subscriptions, std::bind_front(&State::Report, this)),
        plugin_reporter(PodGroupKind::kSchedulerPlugins, plugin_groups, gangs, finished, lane, timers),
        volcano_reporter(PodGroupKind::kVolcano, volcano_groups, gangs, finished, lane, timers),
        failer(cache, gangs, lane, timers),
        placeholders(cache, gangs, task_groups, lane, timers),
        progress(gangs, lane, timers),
        events(gangs, event_writer, timers),
        guard(cache, lane, timers, options.protect_reserved_nodes) {
    for (const Dialect* dialect : dialects()) gangs.AddDialect(*dialect);
    for (GangObserver* observer :
         std::initializer_list<GangObserver*>{&task_groups, &finished, &plugin_reporter, &volcano_reporter, &failer,
                                              &placeholders, &progress, &events, &guard}) {
      gangs.AddObserver(*observer);
    }
    if (options.stand_in_pods)
      gangs.AddObserver(stand_ins.emplace(gangs, subscriptions, lane, timers, options.stand_in_image));
  }

  [[nodiscard]] std::vector<const Dialect*> dialects() const {
    return {&sized, &task_groups, &plugin_groups, &volcano_groups};
  }

  void Report(const std::string& gang) {
    plugin_reporter.Review(gang);
    volcano_reporter.Review(gang);
  }

  SizedDialect sized;
  TaskGroupDialect task_groups;
  PodGroupDialect plugin_groups;
  PodGroupDialect volcano_groups;
  FinishedPods finished;
  PodGroupReporter plugin_reporter;
  PodGroupReporter volcano_reporter;
  PodFailer failer;
  Placeholders placeholders;
  ProgressKeeper progress;
  GangEvents events;
  NodeGuard guard;
  std::optional<StandIns> stand_ins;
};

GangSupport::GangSupport(const Cache& cache, Gangs& gangs, Subscriptions& subscriptions, Lane& lane,
                         EventWriter& events, Timers& timers, const GangOptions& options)
    : state_(std::make_unique<State>(cache, gangs, subscriptions, lane, events, timers, options)) {}

GangSupport::~GangSupport() = default;

void GangSupport::OnConfigMapsChanged() { state_->task_groups.OnConfigMapsChanged(); }

void GangSupport::OnNodeChanged(const std::string& name) { state_->guard.OnNodeChanged(name); }

}  // namespace berth::k8shim
