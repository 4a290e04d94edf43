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

TaskSpec WithPriority(int32_t priority, TaskSpec task);
// Asks for the queue "root.<queue>".
ApplicationSpec TestApplication(std::string id, const std::string& queue, std::string user = "nobody",
                                std::vector<std::string> groups = {});
// A queues.yaml whose root is open to everyone. The arguments are YAML in flow style: the root's children, and more
// keys for the root and the partition.
std::string TestConfig(const std::string& queues, const std::string& root = "", const std::string& partition = "");

// A partition with an open stream, a clock, and a record of what it has said.
class TestCluster {
 public:
  // Takes a queues.yaml, or without one the built-in configuration.
  explicit TestCluster(const std::string& config = "", PartitionOptions options = {});

  std::vector<std::string> Configure(const std::string& config);

  // Applies the batch and lets the engine finish. Returns the new placements, as "ask@node".
  std::vector<std::string> Send(Batch batch);
  std::vector<std::string> Pass(Nanos span);

  // Millicores.
  [[nodiscard]] int64_t UsedOn(const std::string& node) const;
  [[nodiscard]] int64_t UsedIn(const std::string& queue) const;

  // The path of the application's queue, or nothing.
  [[nodiscard]] std::string QueueOf(const std::string& application) const;
  // The victims named since the last call.
  std::vector<std::string> TakeVictims() { return std::exchange(victims_, {}); }

  // The records whose details begin so, since the last call, as "DETAIL node".
  std::vector<std::string> TakeRecords(absl::string_view prefix);

  Partition partition;
  Nanos now = 1000 * kSecond;
  Decisions said;                           // Everything so far.
  std::map<std::string, GangStatus> gangs;  // The last status of each.
  std::map<std::string, std::string> told;  // The last reason given for each ask that waits.

 private:
  std::vector<std::string> Settle();
  void Listen(std::vector<std::string>& placed);

  std::vector<std::string> victims_;
  std::vector<std::string> records_;
};

}  // namespace berth
