#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/host_port.h"
#include "k8shim/service.h"

// What berth-k8shim's flags ask for. Call these once the flags are parsed.
namespace berth::k8shim {

// Empty if the flags make sense.
std::string FindFlagMistake();

struct CommandLine {
  Service::Options service;
  HostPort http;
  // At most one is not zero. Then nothing is scheduled, and this is the time allowed.
  absl::Duration end_migrations;
  absl::Duration remove_leftovers;
};

// For flags without a mistake. Reads the files that they name.
absl::StatusOr<CommandLine> ReadCommandLine(absl::Time start_time);

}  // namespace berth::k8shim
