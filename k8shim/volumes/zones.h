#pragma once

#include "k8shim/translate/pod_volumes.h"
#include "k8shim/volumes/reach.h"

// The older ways in which a volume names its zone. Pure functions.
namespace berth::k8shim {

// The nodes that a volume's zone and region labels admit.
Reach ZonesOf(const Labels& volume_labels);

// An in-tree volume's node affinity as its CSI driver sees it.
Reach MigrateAffinity(const InTreePlugin& plugin, Reach affinity, const Labels& volume_labels);

}  // namespace berth::k8shim
