#pragma once

#include "core/views/survey.h"

namespace berth::views {

// Counts each pod in its node, application and queues, so that all sums agree, and orders the nodes and queues.
void AddUp(Survey& survey);

}  // namespace berth::views
