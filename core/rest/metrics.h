#pragma once

#include "core/rest/routes.h"

namespace berth {

HttpResponse GetMetrics(const Call& call);

}  // namespace berth
