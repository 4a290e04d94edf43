#include "k8shim/shim.h"

#include <algorithm>
#include <utility>

namespace berth::k8shim {
namespace {

constexpr int kMaxUrgentInFlight = 32;
constexpr int kMaxGangWritesInFlight = 4;

}  // namespace

Shim::Shim(ApiClient& api, Timers& timers, const Options& options, std::function<void(absl::Status)> on_superseded)
    : timers_(timers),
      on_superseded_(std::move(on_superseded)),
      start_(timers.Now()),
      mirror_(parts_),
      executor_(parts_, mirror_, timers),
      parts_{
          .cache = Cache(mirror_),
          .rivals = Rivals(parts_.cache),
          .applications = Applications(parts_.cache),
          .urgent = Lane(api, timers,
                         {.max_in_flight = kMaxUrgentInFlight,
                          .must_yield = [this] { return !MayWrite(); },
                          .on_backlog_changed = [this] { PaceBindings(); }}),
          .binder = Binder(parts_.cache, api, timers, executor_, options.max_inflight_bindings),
          .volumes = VolumeTracker(parts_.cache, timers,
                                   {.on_node_stale = [this](const Node& node) { mirror_.SendNode(node); },
                                    .on_pod_stale =
                                        [this](const PodPtr& pod) {
                                          parts_.claim_binder.Review(pod->uid);
                                          mirror_.Reconcile(pod);
                                        }}),
          .claim_binder = ClaimBinder(parts_.cache, parts_.volumes.storage(), api, timers, executor_,
                                      options.volume_timeout, [this] { return !MayWrite(); }),
          // A condition that is written beside a nomination would only meet a conflict.
          .conditions = ConditionWriter(parts_.cache, api, timers, options.status_writes_per_second,
                                        [this] { return !MayInform() || parts_.urgent.busy(); }),
          .events = EventWriter(api, timers, options.event_writes_per_second,
                                [this] { return !MayInform() || parts_.conditions.needs_room(); }),
          .waiting_events = WaitingEvents(parts_.cache, parts_.events, timers),
          .scheduled_events = ScheduledEvents(parts_.cache, parts_.events, timers),
          .node_events = NodeEvents(parts_.cache, parts_.events, timers),
          .explainer = Explainer(parts_.conditions, parts_.waiting_events),
          .nominator = Nominator(parts_.cache, parts_.urgent, timers,
                                 [this](const std::string& uid) { parts_.evictor.OnNominationStored(uid); }),
          .evictor = Evictor(parts_.cache, parts_.nominator, parts_.urgent, parts_.events, timers,
                             [this](uint64_t plan, const Evictor::Failure& failure) {
                               if (parts_.feed) parts_.feed->FailDisruption(plan, failure.victim, failure.budget);
                             }),
          .configurator = Configurator(parts_.cache, options.config_namespace, parts_.urgent, parts_.events, timers),
          .gangs = Gangs(parts_.cache, mirror_),
          .gang_writes = Lane(api, timers,
                              {.max_in_flight = kMaxGangWritesInFlight, .must_yield = [this] { return !MayWrite(); }}),
          .gang_support = GangSupport(parts_.cache, parts_.gangs, parts_.subscriptions, parts_.gang_writes,
                                      parts_.events, timers, options.gangs),
      } {}

void Shim::SetCacheBehind(bool behind) {
  cache_behind_ = behind;
  PaceBindings();
}

void Shim::StopWriting() {
  stopped_ = true;
  PaceBindings();
}

void Shim::OnStreamOpened(UpdateWriter& writer) {
  parts_.configurator.OnStreamOpened(writer);
  parts_.feed.emplace(writer, parts_.cache, parts_.applications, parts_.gangs, timers_);
  mirror_.SendSnapshot();
  for (Extension* extension : parts_.extensions) extension->OnStreamOpened(writer);
  if (std::exchange(ever_connected_, true)) return;
  timers_.After(std::max(start_ + kSettleAfterStart - timers_.Now(), kSettleAfterHello), [this] {
    settled_ = true;
    PaceBindings();
  });
}

void Shim::OnDecisions(const v1::Decisions& decisions) {
  executor_.Apply(decisions);
  for (Extension* extension : parts_.extensions) extension->OnDecisions(decisions);
}

void Shim::OnStreamClosed() {
  parts_.configurator.OnStreamClosed();
  executor_.DropUnsent();
  parts_.feed.reset();
  parts_.gangs.OnStreamClosed();
  for (Extension* extension : parts_.extensions) extension->OnStreamClosed();
}

void Shim::OnSuperseded(const absl::Status& why) {
  StopWriting();
  on_superseded_(why);
}

}  // namespace berth::k8shim
