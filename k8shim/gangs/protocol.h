#pragma once

#include "berth/v1/gang.pb.h"
#include "k8shim/gangs/gang.h"

namespace berth::k8shim {

// The gang must have a spec. `earlier` holds the decisions that the core is to take over.
v1::Gang ToGang(const Gang& gang, const GangStatus& earlier);

GangStatus FromGangStatus(const v1::GangStatus& message);

}  // namespace berth::k8shim
