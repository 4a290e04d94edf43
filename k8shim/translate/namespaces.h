#pragma once

#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

// Accepts any JSON. An annotation that is malformed counts as not set, and adds a warning that names its key.
Namespace ReadNamespace(Json object);

}  // namespace berth::k8shim
