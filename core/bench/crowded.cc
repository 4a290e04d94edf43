// Times the engine as it refills a cluster that is nearly full, beside plain placements. Prints JSON.
#include <random>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/flags.h"
#include "core/bench/played_cluster.h"
#include "core/bench/workload.h"

ABSL_FLAG(int, nodes, 5000, "How many nodes there are. A tenth have GPUs.");
ABSL_FLAG(uint32_t, asks, 100'000, "How many placements to time in each case.");
ABSL_FLAG(uint32_t, backlog, 50'000, "How many pods wait all the time.");
ABSL_FLAG(uint32_t, ends, 20, "How many pods have ended each time that the engine is told.");
ABSL_FLAG(uint32_t, gang_percent, 20, "The share of jobs that are gangs.");

namespace berth {
namespace {

constexpr Nanos kStart = 1000 * kSecond;
constexpr uint32_t kDepartments = 20;
constexpr uint32_t kTeams = 15;
constexpr uint32_t kPlainJobSize = 500;

// 300 leaves, whose guarantees add up to half of the CPUs.
std::string Queues(int nodes) {
  const uint32_t team_cpus = nodes * 32 / (kDepartments * kTeams);
  std::string teams;
  for (uint32_t i = 0; i < kTeams; ++i)
    absl::StrAppendFormat(&teams, "{name: t%d, resources: {guaranteed: {vcore: %d}}},", i, team_cpus);
  std::string departments;
  for (uint32_t i = 0; i < kDepartments; ++i) {
    absl::StrAppendFormat(&departments, "{name: d%d, resources: {guaranteed: {vcore: %d}}, queues: [%s]},", i,
                          team_cpus * kTeams, teams);
  }
  return absl::StrCat("partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: [", departments,
                      "]}]}]");
}

// Jobs of 448 shapes, of which 64 need GPUs.
class Jobs {
 public:
  Jobs() {
    for (int64_t cpus = 1; cpus <= 16; ++cpus) {
      for (int64_t step = 0; step < 24; ++step) shapes_.push_back(PodShape(cpus, (2 * cpus) + step));
      for (const int64_t gpus : {1, 2, 4, 8}) gpu_shapes_.push_back(PodShape(cpus + (2 * gpus), 32 * gpus, gpus));
    }
  }

  Job Next() {
    const auto& shapes = Below(50) == 0 ? gpu_shapes_ : shapes_;
    const uint32_t department = Below(kDepartments);
    const uint32_t team = Below(kTeams);
    const bool is_gang = Below(100) < absl::GetFlag(FLAGS_gang_percent);
    const auto& shape = shapes[Below(shapes.size())];
    return {absl::StrCat("root.d", department, ".t", team), {{shape, 2 + Below(is_gang ? 15 : 40)}}, is_gang};
  }

  uint32_t Below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }

 private:
  std::mt19937 random_{1};
  std::vector<std::shared_ptr<const ShapeSpec>> shapes_;
  std::vector<std::shared_ptr<const ShapeSpec>> gpu_shapes_;
};

double MicrosEach(const PlayedCluster::Cost& cost) {
  return std::chrono::duration<double, std::micro>(cost.total).count() / static_cast<double>(cost.placements);
}

double TimePlain() {
  PlayedCluster cluster("", {}, MixedNodes(absl::GetFlag(FLAGS_nodes), 0), kStart);
  cluster.TakeCost();
  for (uint32_t job = 0; job < absl::GetFlag(FLAGS_asks) / kPlainJobSize; ++job) {
    const int64_t size = 1 + (job % workload::kSizes);
    cluster.Submit({.roles = {{PodShape(1, size), kPlainJobSize}}});
  }
  cluster.Settle(kStart);
  return MicrosEach(cluster.TakeCost());
}

class Crowd {
 public:
  Crowd() : cluster_(Queues(absl::GetFlag(FLAGS_nodes)), {}, MixedNodes(absl::GetFlag(FLAGS_nodes), 10), kStart) {
    while (TopUp()) Settle();
    // The backlog is old enough to reclaim and to hold room.
    base_ += 60 * kSecond;
  }

  // Ends pods as fast as the engine refills their room. A gang ends as a whole.
  PlayedCluster::Cost Churn(uint64_t placements) {
    base_ += cluster_.TakeCost().total.count();
    while (cluster_.cost().placements < placements) {
      for (uint32_t ended = 0; ended < absl::GetFlag(FLAGS_ends) && !running_.empty();) ended += EndOne();
      TopUp();
      Settle();
    }
    return cluster_.cost();
  }

  [[nodiscard]] const PlayedCluster& cluster() const { return cluster_; }

 private:
  bool TopUp() {
    const bool is_short = cluster_.waiting() < absl::GetFlag(FLAGS_backlog);
    while (cluster_.waiting() < absl::GetFlag(FLAGS_backlog)) cluster_.Submit(jobs_.Next());
    return is_short;
  }

  // The clock runs as fast as the engine works, so its timers fire as they would under this load.
  void Settle() {
    for (const uint32_t pod : cluster_.Settle(base_ + cluster_.cost().total.count())) running_.push_back(pod);
  }

  // Returns how many pods have ended. Every pod lives equally long on average.
  uint32_t EndOne() {
    uint32_t& chosen = running_[jobs_.Below(running_.size())];
    const uint32_t number = chosen;
    const PlayedCluster::Pod& pod = cluster_.pod(number);
    const Job& job = cluster_.job(pod.job);
    const uint32_t count = !pod.running ? 0 : job.is_gang ? job.roles.front().pods : 1;
    if (count > 1 && jobs_.Below(count) != 0) return 0;
    chosen = running_.back();
    running_.pop_back();
    if (count > 0) job.is_gang ? cluster_.EndJob(pod.job) : cluster_.EndPod(number);
    return count;
  }

  PlayedCluster cluster_;
  Jobs jobs_;
  std::vector<uint32_t> running_;  // And some that have ended with their gangs.
  Nanos base_ = kStart;
};

void Measure() {
  const double plain = TimePlain();
  Crowd crowd;
  crowd.Churn(absl::GetFlag(FLAGS_asks) / 2);
  const PlayedCluster::Cost cost = crowd.Churn(absl::GetFlag(FLAGS_asks));
  const PlayedCluster& cluster = crowd.cluster();
  const State& state = cluster.partition().state();
  int waiting_gangs = 0;
  for (const GangId id : state.gangs) waiting_gangs += state.gangs[id].state == GangState::kWaiting ? 1 : 0;
  absl::PrintF(R"({"plain_us":%.3f,"crowded_us":%.3f,"longest_ms":%.2f,"cpu_use":%.3f,"gpu_use":%.3f,)"
               R"("shapes":%d,"waiting_gangs":%d,"victims":%d})"
               "\n",
               plain, MicrosEach(cost), std::chrono::duration<double, std::milli>(cost.longest).count(),
               cluster.Use("cpu"), cluster.Use(kGpu), state.shapes.size(), waiting_gangs, cost.victims);
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "crowded measures the engine in a cluster that is nearly full.");
  berth::Measure();
}
