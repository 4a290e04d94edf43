#pragma once

#include "k8shim/client/wire_schema.h"

// All that ReadPod and ReadNode look at. A field that is not listed here never reaches them from a watch.
namespace berth::k8shim {

wire::Schema PodSchema();
wire::Schema NodeSchema();

}  // namespace berth::k8shim
