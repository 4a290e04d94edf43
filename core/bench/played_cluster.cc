#include "core/bench/played_cluster.h"

#include <algorithm>
#include <charconv>

#include "common/check.h"
#include "common/thread_time.h"
#include "core/bench/workload.h"
#include "core/config/parse.h"

namespace berth {
namespace {

constexpr const char* kScope = "batch";

std::string IdOf(uint32_t pod) { return workload::AskId(static_cast<int>(pod)); }
std::string NameOf(uint32_t job) { return workload::ApplicationName(static_cast<int>(job)); }

uint32_t NumberOf(const std::string& id) {
  uint32_t pod = 0;
  std::from_chars(id.data(), id.data() + id.size(), pod, 16);
  return pod;
}

NamedAmounts Amounts(int64_t cpus, int64_t gibibytes, int64_t gpus, int64_t pods) {
  NamedAmounts amounts = {{"cpu", cpus * 1000}, {"memory", gibibytes << 30}, {kGpu, gpus}, {"pods", pods}};
  std::erase_if(amounts, [](const auto& each) { return each.second == 0; });
  return amounts;
}

}  // namespace

std::shared_ptr<const ShapeSpec> PodShape(int64_t cpus, int64_t gibibytes, int64_t gpus) {
  return MakeShape(Amounts(cpus, gibibytes, gpus, 1));
}

std::vector<NodeSpec> MixedNodes(int count, int gpu_every) {
  std::vector<NodeSpec> nodes;
  for (int i = 0; i < count; ++i) {
    const bool has_gpus = gpu_every != 0 && i % gpu_every == 0;
    nodes.push_back({workload::NodeName(i), has_gpus ? Amounts(96, 768, 8, 110) : Amounts(64, 256, 0, 110)});
  }
  return nodes;
}

PlayedCluster::PlayedCluster(const std::string& queues_yaml, PartitionOptions options, std::vector<NodeSpec> nodes,
                             Nanos now)
    : partition_(options), news_{.nodes = std::move(nodes), .snapshot_complete = true} {
  const std::shared_ptr<const Config> config = ParseConfig(queues_yaml).value();
  partition_.Configure({config, config->partitions.data()}, "", now);
  Check(partition_.Open({.epoch = 1}).ok(), "a new partition accepts any stream");
  Settle(now);
}

uint32_t PlayedCluster::Submit(Job job) {
  const auto number = static_cast<uint32_t>(jobs_.size());
  const Job& spec = jobs_.emplace_back(Submitted{std::move(job)}).spec;
  news_.applications.push_back({.id = NameOf(number), .scope = kScope, .queue = spec.queue});
  GangSpec gang{.id = NameOf(number), .application = NameOf(number), .scope = kScope};
  for (uint32_t role = 0; role < spec.roles.size(); ++role) {
    gang.groups.push_back({.name = std::to_string(role), .min = spec.roles[role].pods});
    for (uint32_t i = 0; i < spec.roles[role].pods; ++i) Ask(number, role);
  }
  if (spec.is_gang) news_.gangs.push_back(std::move(gang));
  return number;
}

uint32_t PlayedCluster::Ask(uint32_t job, uint32_t role) {
  const auto number = static_cast<uint32_t>(pods_.size());
  Submitted& owner = jobs_[job];
  pods_.push_back({job, role});
  owner.pods.push_back(number);
  ++owner.alive;
  ++owner.waiting;
  ++waiting_;
  TaskSpec ask{.id = IdOf(number),
               .application = NameOf(job),
               .shape = owner.spec.roles[role].shape,
               .name = workload::PodName(static_cast<int>(job), static_cast<int>(number)),
               .scope = kScope};
  ask.labels = {{"app", ask.application}};
  if (owner.spec.is_gang) std::tie(ask.gang, ask.group) = std::pair(ask.application, std::to_string(role));
  if (owner.spec.is_movable) ask.mobility = std::make_shared<Mobility>(Mobility{.owner = ask.application});
  news_.tasks.push_back(std::move(ask));
  has_news_ = true;
  return number;
}

void PlayedCluster::EndPod(uint32_t number) {
  Pod& pod = pods_[number];
  if (std::exchange(pod.ended, true)) return;
  Submitted& owner = jobs_[pod.job];
  if (!std::exchange(pod.running, false)) {
    --owner.waiting;
    --waiting_;
  }
  news_.releases.push_back(IdOf(number));
  if (--owner.alive == 0) news_.removed_applications.push_back(NameOf(pod.job));
  FinishMigrationOf(number);
  has_news_ = true;
}

void PlayedCluster::FinishMigrationOf(uint32_t pod) {
  if (auto migration = migrations_.extract(pod))
    news_.moves.reports.push_back({.id = std::move(migration.mapped()), .step = MigrationReport::Step::kDone});
}

void PlayedCluster::EndJob(uint32_t number) {
  for (const uint32_t pod : jobs_[number].pods) EndPod(pod);
}

std::optional<uint32_t> PlayedCluster::Replace(const std::string& id) {
  const uint32_t old = NumberOf(id);
  if (pods_[old].ended) return std::nullopt;
  const uint32_t replacement = Ask(pods_[old].job, pods_[old].role);
  EndPod(old);
  return replacement;
}

std::vector<uint32_t> PlayedCluster::Settle(Nanos now) {
  std::vector<uint32_t> placed;
  while (has_news_ || partition_.HasWork(now)) {
    if (std::exchange(has_news_, false)) Time([&] { partition_.Apply(std::exchange(news_, {}), now); }, placed);
    if (partition_.HasWork(now)) Time([&] { partition_.Work(now); }, placed);
  }
  return placed;
}

void PlayedCluster::Time(absl::FunctionRef<void()> call, std::vector<uint32_t>& placed) {
  const auto start = ThreadTime();
  call();
  const Decisions said = partition_.TakeDecisions();
  const auto spent = ThreadTime() - start;
  cost_.total += spent;
  cost_.longest = std::max(cost_.longest, spent);
  Listen(said, placed);
}

void PlayedCluster::Listen(const Decisions& said, std::vector<uint32_t>& placed) {
  Check(said.rejections.empty(), "the engine takes every job");
  for (const Placement& placement : said.placements) {
    const uint32_t number = NumberOf(placement.ask);
    Pod& pod = pods_[number];
    if (pod.ended) continue;
    pod.running = true;
    --jobs_[pod.job].waiting;
    --waiting_;
    ++cost_.placements;
    placed.push_back(number);
    news_.confirmations.push_back({placement.ask, placement.attempt});
    FinishMigrationOf(number);
    has_news_ = true;
  }
  for (const Disruption& disruption : said.disruptions) {
    for (const std::string& victim : disruption.victims) cost_.victims += Replace(victim) ? 1 : 0;
  }
  for (const Migration& migration : said.migrations) {
    if (migration.state != Migration::State::kGo) continue;
    const std::optional<uint32_t> replacement = Replace(migration.allocation);
    if (replacement) {
      migrations_[*replacement] = migration.id;
      ++cost_.moves;
    } else {
      news_.moves.reports.push_back({.id = migration.id, .step = MigrationReport::Step::kUndone});
      has_news_ = true;
    }
  }
}

double PlayedCluster::Use(const char* resource) const {
  const State& state = partition_.state();
  const ResourceId id = state.resources.Find(resource);
  return id ? Ratio(LoadOf(state, state.root).used[id], state.capacity[id]) : 0;
}

}  // namespace berth
