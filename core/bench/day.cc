// Plays a seeded day of jobs through the engine, and prints as JSON how well it shared the cluster.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/check.h"
#include "common/flags.h"
#include "core/bench/day_jobs.h"

ABSL_FLAG(int, nodes, 200, "How many nodes there are. A fifth have GPUs.");
ABSL_FLAG(uint32_t, seed, 1, "Chooses the jobs.");
ABSL_FLAG(bool, binpacking, false, "Take the most loaded node, not the least.");
ABSL_FLAG(bool, defragment, false, "Let the pods of services be moved.");

namespace berth {
namespace {

constexpr Nanos kStep = 30 * kSecond;

using ByQueue = std::array<double, kDayQueues>;

double Total(const ByQueue& values) { return std::reduce(values.begin(), values.end()); }

// How much would have to pass between queues for each to have an equal part of what is used, or all that it wants.
double Misplaced(const ByQueue& used, const ByQueue& wanted) {
  ByQueue sorted = wanted;
  std::ranges::sort(sorted);
  double left = Total(used);
  double level = 0;
  for (int i = 0; i < kDayQueues; ++i) {
    level = std::min(sorted[i], left / (kDayQueues - i));
    left -= level;
  }
  double excess = 0;
  for (int i = 0; i < kDayQueues; ++i) excess += std::max(used[i] - std::min(wanted[i], level), 0.0);
  return excess;
}

// Sums over the day's steps, for one resource.
struct Gauge {
  void Sample(const PlayedCluster& cluster, const char* resource) {
    const State& state = cluster.partition().state();
    const ResourceId id = state.resources.Find(resource);
    ByQueue used_by{};
    ByQueue wanted_by{};
    for (int i = 0; i < kDayQueues; ++i) {
      const QueueId queue = state.queues.Find(absl::StrCat("root.q", i));
      used_by[i] = Ratio(LoadOf(state, queue).used[id], state.capacity[id]);
      wanted_by[i] = used_by[i] + Ratio(state.queues[queue].pending[id], state.capacity[id]);
    }
    ++samples;
    used += Total(used_by);
    misplaced += Misplaced(used_by, wanted_by);
    stranded += std::max(std::min(Total(wanted_by), 1.0) - Total(used_by), 0.0);
  }

  [[nodiscard]] std::string Json() const {
    return absl::StrFormat(R"({"use":%.4f,"stranded":%.4f,"unfair":%.4f})", used / samples, stranded / samples,
                           misplaced / used);
  }

  double samples = 0;
  double used = 0;
  double misplaced = 0;
  double stranded = 0;  // Idle, though waiting pods want it.
};

const char* SizeOf(const Job& job) {
  int64_t millicores = 0;
  int64_t gpus = 0;
  for (const Job::Role& role : job.roles) {
    for (const auto& [name, each] : role.shape->request) {
      if (name == "cpu") millicores += each * role.pods;
      if (name == kGpu) gpus += each * role.pods;
    }
  }
  if (gpus > 0) return gpus < 8 ? "1-7 GPUs" : "8+ GPUs";
  return millicores < 200'000 ? "1-199 CPUs" : "200+ CPUs";
}

void WriteWaits(std::string* out, const std::pair<const std::string, std::vector<double>>& size) {
  std::vector<double> waits = size.second;
  std::ranges::sort(waits);
  absl::StrAppendFormat(out, R"("%s":{"jobs":%d,"mean":%.0f,"p95":%.0f})", size.first, waits.size(),
                        std::reduce(waits.begin(), waits.end()) / static_cast<double>(waits.size()),
                        waits[waits.size() * 95 / 100]);
}

std::string Queues() {
  std::string leaves;
  for (int i = 0; i < kDayQueues; ++i) absl::StrAppend(&leaves, "{name: q", i, "},");
  return absl::StrFormat(
      "partitions: [{name: default, queues: [{name: root, submitacl: '*', properties: {migration.enabled: '%s'}, "
      "queues: [%s]}]}]",
      absl::GetFlag(FLAGS_defragment) ? "true" : "false", leaves);
}

// Use is measured until midnight. The clock then runs on until every job has started, so that every wait is known.
void Play() {
  const int nodes = absl::GetFlag(FLAGS_nodes);
  const std::vector<DayJob> day = GenerateDay(nodes, absl::GetFlag(FLAGS_seed));
  PartitionOptions options;
  if (absl::GetFlag(FLAGS_binpacking)) options.node_policy = NodeOrder::Policy::kBinPack;
  PlayedCluster cluster(Queues(), options, MixedNodes(nodes, 5), kDay);
  std::multimap<Nanos, uint32_t> ends;
  std::vector<bool> started(day.size());
  std::map<std::string, std::vector<double>> waits;
  Gauge cpus;
  Gauge gpus;
  size_t submitted = 0;
  for (Nanos time = 0; time < kDay || cluster.waiting() > 0; time += kStep) {
    for (; !ends.empty() && ends.begin()->first <= time; ends.erase(ends.begin())) cluster.EndJob(ends.begin()->second);
    while (submitted < day.size() && day[submitted].time < time + kStep) cluster.Submit(day[submitted++].job);
    for (const uint32_t pod : cluster.Settle(kDay + time)) {
      const uint32_t job = cluster.pod(pod).job;
      if (started[job] || cluster.WaitingIn(job) > 0) continue;
      started[job] = true;
      ends.emplace(time + day[job].duration, job);
      waits[SizeOf(day[job].job)].push_back(Ratio(std::max<Nanos>(time - day[job].time, 0), kSecond));
    }
    Check(time < 10 * kDay, "every job starts in the end");
    if (time >= kDay) continue;
    cpus.Sample(cluster, "cpu");
    gpus.Sample(cluster, kGpu);
  }
  absl::PrintF("{\"cpu\":%s,\"gpu\":%s,\"moves\":%d,\"waits\":{%s}}\n", cpus.Json(), gpus.Json(), cluster.cost().moves,
               absl::StrJoin(waits, ",", WriteWaits));
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "day measures the quality of the engine's decisions.");
  berth::Play();
}
