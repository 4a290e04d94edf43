#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine/partition.h"

namespace berth {

// Shorthand for tests, in which a bare number is whole CPUs.
NodeSpec TestNode(std::string name, int64_t cpus);
TaskSpec TestAsk(std::string id, int64_t cpus, std::string application = "");
TaskSpec TestAllocation(std::string id, int64_t cpus, std::string node, std::string application = "");

// A partition with an open stream, a clock, and a record of what it has said.
class TestCluster {
 public:
  explicit TestCluster(NodeOrder order = {});

  // Applies the batch and lets the engine finish. Returns the new placements, as "ask@node".
  std::vector<std::string> Send(Batch batch);
  std::vector<std::string> Pass(Nanos span);

  // Millicores.
  [[nodiscard]] int64_t UsedOn(const std::string& node) const;
  [[nodiscard]] int64_t UsedIn(const std::string& queue) const;

  Partition partition;
  Nanos now = 1000 * kSecond;
  Decisions said;                           // Everything so far.
  std::map<std::string, std::string> told;  // The last reason given for each ask that waits.

 private:
  std::vector<std::string> Settle();
};

}  // namespace berth
