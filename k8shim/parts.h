#pragma once

#include <optional>
#include <vector>

#include "k8shim/binding/binder.h"
#include "k8shim/binding/outside_binder.h"
#include "k8shim/binding/rivals.h"
#include "k8shim/cache/applications.h"
#include "k8shim/cache/cache.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/conditions/condition_writer.h"
#include "k8shim/conditions/explainer.h"
#include "k8shim/configuration/configurator.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/events/node_events.h"
#include "k8shim/events/scheduled_events.h"
#include "k8shim/events/waiting_events.h"
#include "k8shim/extension.h"
#include "k8shim/feed/feed.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/gangs/support.h"
#include "k8shim/preemption/evictor.h"
#include "k8shim/preemption/nominator.h"
#include "k8shim/volumes/claim_binder.h"
#include "k8shim/volumes/tracker.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

// What a Shim is made of. Its Mirror and its Executor work on these.
struct Parts {
  Cache cache;
  Rivals rivals;
  Applications applications;
  Lane urgent;
  Binder binder;
  VolumeTracker volumes;
  ClaimBinder claim_binder;
  ConditionWriter conditions;
  EventWriter events;
  WaitingEvents waiting_events;
  ScheduledEvents scheduled_events;
  NodeEvents node_events;
  Explainer explainer;
  Nominator nominator;
  Evictor evictor;
  Configurator configurator;
  Subscriptions subscriptions;
  Gangs gangs;
  Lane gang_writes;  // Beside the bindings, since a job's controller may be waiting for them.
  GangSupport gang_support;
  std::optional<Feed> feed;  // While there is a stream.
  OutsideBinder* outside_binder = nullptr;
  std::vector<Extension*> extensions;
  bool dry_run = false;  // No decision is carried out.

  [[nodiscard]] bool IsBoundOutside(const Pod& pod) const {
    return outside_binder != nullptr && outside_binder->Binds(pod);
  }
};

}  // namespace berth::k8shim
