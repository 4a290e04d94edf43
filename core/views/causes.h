#pragma once

#include "core/views/survey.h"

namespace berth::views {

// Gives each of the survey's waits its message and its cause, and counts the causes.
void GroupByCause(Survey& survey);

}  // namespace berth::views
