#pragma once

#include "core/rest/routes.h"

namespace berth {

// Where one ask is, or why it waits. It is named by its id, or by its namespace and name.
HttpResponse GetExplanation(const Call& call);

}  // namespace berth
