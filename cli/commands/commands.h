#pragma once

#include "cli/command.h"

namespace berth::cli {

Command WhyCommand();
Command QueuesCommand();
Command NodesCommand();
Command AppsCommand();
Command TraceCommand();
Command EventsCommand();
Command MigrateCommand();
Command ValidateCommand();

}  // namespace berth::cli
