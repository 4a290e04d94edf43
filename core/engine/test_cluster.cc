#include "core/engine/test_cluster.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "core/config/parse.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

template <typename Item>
void Append(const std::vector<Item>& items, std::vector<Item>& out) {
  out.insert(out.end(), items.begin(), items.end());
}

}  // namespace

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

TaskSpec WithPriority(int32_t priority, TaskSpec task) {
  task.priority = priority;
  return task;
}

ApplicationSpec TestApplication(std::string id, const std::string& queue, std::string user,
                                std::vector<std::string> groups) {
  return {.id = std::move(id),
          .scope = "default",
          .user = std::move(user),
          .queue = "root." + queue,
          .groups = std::move(groups)};
}

std::string TestConfig(const std::string& queues, const std::string& root, const std::string& partition) {
  return "partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: [" + queues + "], " + root +
         "}], " + partition + "}]";
}

TestCluster::TestCluster(const std::string& config, PartitionOptions options) : partition(options) {
  Check(partition.Open({}).ok(), "a new partition accepts any stream");
  Configure(config);
}

std::vector<std::string> TestCluster::Configure(const std::string& config) {
  const std::shared_ptr<const Config> parsed = ParseConfig(config).value();
  partition.Configure({parsed, parsed->partitions.data()}, "", now);
  return Settle();
}

std::vector<std::string> TestCluster::Send(Batch batch) {
  partition.Apply(std::move(batch), now);
  return Settle();
}

std::vector<std::string> TestCluster::Pass(Nanos span) {
  now += span;
  return Settle();
}

std::vector<std::string> TestCluster::Settle() {
  std::vector<std::string> placed;
  for (Listen(placed); partition.HasWork(now); Listen(placed)) partition.Work(now);
  return placed;
}

void TestCluster::Listen(std::vector<std::string>& placed) {
  const Decisions decisions = partition.TakeDecisions();
  for (const Waiting& waiting : decisions.waiting) {
    for (const std::string& ask : waiting.asks) told[ask] = DescribeRefusals(waiting.refusals);
  }
  for (const Placement& placement : decisions.placements) {
    placed.push_back(placement.ask + "@" + placement.node);
    told.erase(placement.ask);
  }
  for (const Disruption& disruption : decisions.disruptions) Append(disruption.victims, victims_);
  for (const GangStatus& status : decisions.gangs) gangs[status.id] = status;
  for (const events::Batch::Piece& piece : decisions.events.pieces()) {
    events::Record record;
    events::Unpack(piece.bytes, record, [&](const events::Record& each) {
      records_.push_back(
          absl::StrCat(NameOf(each.kind.detail), each.subjects.node.empty() ? "" : " ", each.subjects.node));
    });
  }
  Append(decisions.placements, said.placements);
  Append(decisions.waiting, said.waiting);
  Append(decisions.rejections, said.rejections);
  Append(decisions.reservations, said.reservations);
  Append(decisions.disruptions, said.disruptions);
  Append(decisions.migrations, said.migrations);
  Append(decisions.plans, said.plans);
}

std::vector<std::string> TestCluster::TakeRecords(absl::string_view prefix) {
  std::erase_if(records_, [&](const std::string& record) { return !absl::StartsWith(record, prefix); });
  return std::exchange(records_, {});
}

std::string TestCluster::QueueOf(const std::string& application) const {
  const State& state = partition.state();
  const QueueId queue = state.applications[state.applications.Find(application)].queue;
  return queue ? state.queues[queue].name : "";
}

int64_t TestCluster::UsedOn(const std::string& node) const {
  const State& state = partition.state();
  const NodeId id = state.nodes.Find(node);
  return id ? Clamp(state.nodes[id].load.used[state.resources.Find("cpu")]) : 0;
}

int64_t TestCluster::UsedIn(const std::string& queue) const {
  const State& state = partition.state();
  const QueueId id = state.queues.Find(queue);
  return id ? Clamp(LoadOf(state, id).used[state.resources.Find("cpu")]) : 0;
}

}  // namespace berth
