#pragma once

#include "k8shim/migration/move.h"

// The steps that stop a source and wait for what follows.
namespace berth::k8shim::migration {

// The phase Evicting. The eviction is the commit of every move but a live one.
void EvictSource(Move& move);

// The phases Stopping and Fencing.
void AwaitSourceEnd(Move& move);

// The phase Replacing, of an ordinary pod.
void AwaitReplacement(Move& move);

// The pod that has taken the room reserved for an ordinary one, or null. The move keeps to the first that it finds.
PodPtr FindReplacement(Move& move);

}  // namespace berth::k8shim::migration
