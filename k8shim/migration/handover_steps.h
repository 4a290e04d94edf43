#pragma once

#include "k8shim/migration/move.h"

// The steps of a live move, which make the calls of docs/handover.md.
namespace berth::k8shim::migration {

// The phase Copying.
void CopyState(Move& move);

// The phase Pausing. The write that ends it is the commit.
void PauseSource(Move& move);

// The phase Switching.
void SwitchOver(Move& move);

// For a move that can no longer commit. Returns false once there is no source that may be paused.
bool ResumeSource(Move& move);

}  // namespace berth::k8shim::migration
