#pragma once

#include "cli/command.h"

namespace berth::cli {

Command WhatIfCommand();

}  // namespace berth::cli
