#pragma once

#include <string>

#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// Reads from a pod's labels and annotations, ours and YuniKorn's, whose pod it is. Pure functions.
namespace berth::k8shim {

// The result is always fit to send: a value that is beyond the core's limits is left out, and `problem` then says so.
// Only a bound pod has a record. `gang` is the application of a pod that names none, unless it is empty.
Membership ReadMembership(Json metadata, bool bound, absl::string_view gang, std::string& problem);

// What the labels and annotations of a pod or a priority class say about being preempted.
Consent ReadConsent(Json metadata);

}  // namespace berth::k8shim
