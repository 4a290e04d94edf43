#pragma once

#include "k8shim/cache/cache.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/spark/install.h"
#include "k8shim/timers.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim::spark {

// What the parts for Spark work with. All of it must outlive them. None of them is thread-safe.
struct Context {
  const Install& install;
  Cache& cache;
  Gangs& gangs;
  Subscriptions& subscriptions;
  Lane& writes;
  Timers& timers;
  // Berth answers to the name of Palantir's scheduler, and so looks after the objects that it has left.
  bool replaces_palantir = false;
};

}  // namespace berth::k8shim::spark
