// Shell commands, each in a process group of its own.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace berth::local {

// `variables` are NAME=VALUE, and add to this process's. The shell is killed if the calling thread ends.
absl::StatusOr<pid_t> StartCommand(const std::string& command, const std::vector<std::string>& variables);

void SignalCommand(pid_t pid, int signal);

struct Exit {
  pid_t pid = 0;
  int status = 0;  // As a shell reports it.
};

// A command that has ended, if there is one. What it left in its group is killed, so that its room is really free.
std::optional<Exit> ReapCommand();

}  // namespace berth::local
