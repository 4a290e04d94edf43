#pragma once

#include "k8shim/client/wire_schema.h"

// All that ReadPod, ReadNode and the watch of Jobs look at. A field that is not listed here never reaches them from a
// watch.
namespace berth::k8shim {

wire::Schema PodSchema();
wire::Schema NodeSchema();
wire::Schema JobSchema();

}  // namespace berth::k8shim
