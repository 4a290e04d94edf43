#include "core/engine/test_cluster.h"

#include "common/check.h"
#include "core/text/refusal_text.h"

namespace berth {

NodeSpec TestNode(std::string name, int64_t cpus) {
  return {.name = std::move(name), .capacity = {{"cpu", cpus * 1000}}};
}

TaskSpec TestAsk(std::string id, int64_t cpus, std::string application) {
  return TestAllocation(std::move(id), cpus, "", std::move(application));
}

TaskSpec TestAllocation(std::string id, int64_t cpus, std::string node, std::string application) {
  return {.id = std::move(id),
          .application = std::move(application),
          .shape = MakeShape({{"cpu", cpus * 1000}}),
          .node = std::move(node),
          .scope = "default"};
}

TestCluster::TestCluster(NodeOrder order) : partition(std::move(order)) {
  Check(partition.Open({}).ok(), "a new partition accepts any stream");
}

std::vector<std::string> TestCluster::Send(Batch batch) {
  partition.Apply(std::move(batch), now, said);
  return Settle();
}

std::vector<std::string> TestCluster::Pass(Nanos span) {
  now += span;
  return Settle();
}

std::vector<std::string> TestCluster::Settle() {
  std::vector<std::string> placed;
  while (partition.HasWork(now)) {
    const size_t old_placements = said.placements.size();
    const size_t old_waiting = said.waiting.size();
    partition.Work(now, said);
    for (size_t i = old_waiting; i < said.waiting.size(); ++i) {
      for (const std::string& ask : said.waiting[i].asks) told[ask] = DescribeRefusals(said.waiting[i].refusals);
    }
    for (size_t i = old_placements; i < said.placements.size(); ++i) {
      placed.push_back(said.placements[i].ask + "@" + said.placements[i].node);
      told.erase(said.placements[i].ask);
    }
  }
  return placed;
}

int64_t TestCluster::UsedOn(const std::string& node) const {
  const State& state = partition.state();
  const NodeId id = state.nodes.Find(node);
  return id ? Clamp(state.nodes[id].used[state.resources.Find("cpu")]) : 0;
}

int64_t TestCluster::UsedIn(const std::string& queue) const {
  const State& state = partition.state();
  const QueueId id = state.queues.Find(queue);
  return id ? Clamp(state.queues[id].used[state.resources.Find("cpu")]) : 0;
}

}  // namespace berth
