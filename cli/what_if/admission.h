#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/connection.h"
#include "cli/what_if/workloads.h"

namespace berth::cli {

// The workload's pod as the API server would store it: with its priority, default requests, overhead and tolerations.
// The server is asked by a dry run, which stores nothing. If it cannot say, a note tells so, and only the priority and
// the requests that limits imply are filled in. An error means that the server would refuse the workload.
absl::StatusOr<std::string> Admit(Connection& connection, const Manifest& manifest, const Workload& workload,
                                  const std::vector<Manifest>& all, Notes& notes);

}  // namespace berth::cli
