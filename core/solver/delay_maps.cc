#include "core/solver/delay_maps.h"

#include <algorithm>
#include <utility>

namespace berth::solver {
namespace {

constexpr size_t kMemory = size_t{48} << 20;
constexpr size_t kLeastMaps = 8;
// Every grade multiplies the maps to draw, which only a small graph can afford.
constexpr size_t kManyLinks = 4000;

}  // namespace

DelayMaps::DelayMaps(std::shared_ptr<const Instance> instance) : instance_(std::move(instance)) {
  SortIntoGrades();
  slots_.assign(instance_->graph.vertices.size() * 2 * grades_.size(), kNone);
}

void DelayMaps::SortIntoGrades() {
  std::vector<int64_t> demands = {0};
  for (const Flow& flow : instance_->problem->flows) demands.push_back(flow.bandwidth);
  std::ranges::sort(demands);
  demands.erase(std::unique(demands.begin(), demands.end()), demands.end());

  // A demand can start a grade if it shuts out a link that the next smaller one can use.
  std::vector<bool> shuts_out(demands.size() + 1);
  for (const int64_t width : instance_->graph.widths) {
    shuts_out[std::ranges::upper_bound(demands, width) - demands.begin()] = true;
  }
  std::vector<int64_t> starts = {0};
  for (size_t i = 1; i < demands.size(); ++i) {
    if (shuts_out[i]) starts.push_back(demands[i]);
  }

  const size_t count = std::min<size_t>(starts.size(), instance_->graph.widths.size() > kManyLinks ? 2 : 4);
  grades_ = {{.horizon = kUnlimited - 1}, {}};
  for (size_t i = 1; i < count; ++i) grades_.push_back({.bandwidth = starts[i * (starts.size() - 1) / (count - 1)]});
  for (int32_t flow = 0; flow < instance_->flows(); ++flow) {
    auto grade = static_cast<int32_t>(count);
    while (grade > 1 && grades_[grade].bandwidth > instance_->flow(flow).bandwidth) --grade;
    grade_of_.push_back(grade);
    grades_[grade].horizon = std::max(grades_[grade].horizon, instance_->MaxDelay(flow));
  }
}

const DelayMap* DelayMaps::Get(int32_t vertex, Direction direction, int32_t grade, Effort& effort) {
  if (const DelayMap* map = Peek(vertex, direction, grade)) return map;
  const Graph& graph = instance_->graph;
  const int32_t key = Key(vertex, direction, grade);
  const int64_t bandwidth = grades_[grade].bandwidth;
  if (std::exchange(drawing_, key) != key) sweep_.Start(graph, vertex, direction, grades_[grade].horizon, effort);
  const auto wide_enough = [&](const Graph::Arc& arc) { return arc.width >= bandwidth; };
  if (!sweep_.Run(graph, kNone, wide_enough, [](int32_t) { return 0; }, effort)) return nullptr;
  drawing_ = kNone;

  DelayMap& map = Admit(key);
  map.by_port = sweep_.delays();
  map.via = sweep_.via();
  by_vertex_.assign(graph.vertices.size(), kUnlimited);
  const auto reach = [&](int32_t far, int64_t delay) { by_vertex_[far] = std::min(by_vertex_[far], delay); };
  reach(vertex, 0);
  for (size_t port = 0; port < graph.ports.size(); ++port) {
    if (map.by_port[port] != kUnlimited) reach(graph.ports[port].vertex, map.by_port[port]);
  }
  const std::vector<Graph::Listed>& listed = graph.vertices[vertex].listed[direction];
  for (const Graph::Listed& path : listed) {
    if (path.width >= bandwidth) reach(path.far, path.delay);
  }
  const std::vector<Host>& hosts = instance_->problem->hosts;
  map.by_host.resize(hosts.size());
  for (size_t host = 0; host < hosts.size(); ++host) {
    map.by_host[host] = hosts[host].vertex == kNone ? kUnlimited : by_vertex_[hosts[host].vertex];
  }
  effort.Spend(20 + (graph.ports.size() + hosts.size() + listed.size()) / 2);
  return &map;
}

DelayMap& DelayMaps::Admit(int32_t key) {
  const size_t bytes = sizeof(DelayMap) + 8 * instance_->problem->hosts.size() + 12 * instance_->graph.ports.size();
  const size_t slot = admitted_++ % std::max(kLeastMaps, kMemory / bytes);
  if (slot == maps_.size()) {
    maps_.emplace_back();
    keys_.push_back(key);
  } else {
    slots_[std::exchange(keys_[slot], key)] = kNone;
  }
  slots_[key] = static_cast<int32_t>(slot);
  return maps_[slot];
}

}  // namespace berth::solver
