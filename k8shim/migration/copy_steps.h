#pragma once

#include "k8shim/migration/move.h"

// The steps that create and remove a workload's new pod.
namespace berth::k8shim::migration {

// The phase Starting.
void StartCopy(Move& move);

// Asks the API server whether it would take the copy. Sets Progress::rehearsed or Progress::failure.
void RehearseCopy(Move& move);

// Returns false once no copy is left to remove or wait for.
bool RemoveCopy(Move& move);

}  // namespace berth::k8shim::migration
