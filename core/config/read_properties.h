#pragma once

#include "core/config/config.h"
#include "core/config/field.h"

namespace berth {

// Sets the properties, and the policy that they spell, from `field` and from what a child of `parent` inherits.
// A bad value or a misspelt key is a warning.
void ReadProperties(const Field& field, const QueueSettings& parent, QueueSettings& settings);

}  // namespace berth
