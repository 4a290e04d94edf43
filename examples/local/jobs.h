// The file of jobs. docs/writing-a-shim.md describes its keys.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace berth::local {

// Quantities stay text: the core reads them, and rejects an item whose quantity is bad.
using Amounts = std::map<std::string, std::string>;

struct Job {
  std::string name;
  std::string command;
  std::string queue;
  Amounts resources = {{"cpu", "1"}};
  int32_t count = 1;
  bool gang = false;
  int32_t priority = 0;
  absl::Duration delay;
};

struct JobFile {
  Amounts capacity;    // Empty means the machine's CPUs.
  std::string queues;  // A queues.yaml. Empty means the built-in configuration.
  std::vector<Job> jobs;
};

// An error names the file and the line.
absl::StatusOr<JobFile> LoadJobs(const std::string& path);

}  // namespace berth::local
