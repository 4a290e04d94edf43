#include <cstdio>
#include <cstdlib>

#include "cli/commands/commands.h"
#include "cli/dispatch.h"
#include "cli/what_if/command.h"

namespace berth::cli {
namespace {

int Main(const std::vector<std::string>& words) {
  const int code = Dispatch(
      {
          WhyCommand(),
          QueuesCommand(),
          NodesCommand(),
          AppsCommand(),
          TraceCommand(),
          EventsCommand(),
          MigrateCommand(),
          ValidateCommand(),
          WhatIfCommand(),
      },
      words);
  if (std::ferror(stdout) == 0) return code;
  PrintNote("error: cannot write to standard output");
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace berth::cli

int main(int argc, char** argv) { return berth::cli::Main({argv + 1, argv + argc}); }
