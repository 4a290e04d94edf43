#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/views.h"
#include "cli/what_if/notes.h"

namespace berth::cli {

// What the namespaces' ResourceQuotas leave for new pods. The API server's dry run checks only one pod at a time.
class ResourceQuotas {
 public:
  // Both must outlive it.
  ResourceQuotas(Connection& connection, Notes& notes) : connection_(connection), notes_(notes) {}

  // Counts one more pod, or says why the API server would refuse it.
  std::string Charge(const std::string& space, Json pod_spec);

 private:
  struct Allowance {
    std::string quota;
    std::string key;  // Such as "requests.cpu".
    int64_t left = 0;
  };

  std::vector<Allowance> Read(const std::string& space);

  Connection& connection_;
  Notes& notes_;
  std::map<std::string, std::vector<Allowance>> allowances_;  // By namespace.
};

}  // namespace berth::cli
