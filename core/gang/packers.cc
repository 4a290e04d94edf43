#include "core/gang/packers.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

#include "core/gang/domains.h"
#include "core/gang/rehearsal.h"
#include "core/placement/free_room.h"

namespace berth {
namespace {

using Nodes = std::vector<NodeId>;

constexpr uint64_t kEffortPerSortedNode = 40;
// Counting rules out most nodes for the first member. Only rules about other tasks can fail it on further ones.
constexpr int kMostFirstNodes = 16;

// Memory, and then CPU.
std::pair<Sum, Sum> FreeOn(const Node& node, ResourceId memory, ResourceId cpu) {
  const auto free = [&](ResourceId resource) {
    const Amount* capacity = FindAmount(node.capacity, resource);
    return capacity == nullptr ? 0 : RoomOn(node, *capacity, When::kNow);
  };
  return {free(memory), free(cpu)};
}

size_t RankingOf(const GroupSpec& group, const NodeSpec& node) {
  if (group.ranking_key.empty()) return 0;
  const auto value = node.labels.Find(group.ranking_key);
  return value ? std::ranges::find(group.ranking_values, *value) - group.ranking_values.begin()
               : group.ranking_values.size();
}

// The eligible nodes that have room, in the order of packing.
Nodes InOrder(const Scene& scene, GroupId group, ShapeId variant, const NodeSet* within) {
  struct Entry {
    NodeId id;
    size_t ranking = 0;
    absl::string_view zone;
    std::pair<Sum, Sum> free_in_zone;
    std::pair<Sum, Sum> free;
  };
  const State& state = scene.state;
  const Group& row = state.groups[group];
  const ResourceId memory = state.resources.Find("memory");
  const ResourceId cpu = state.resources.Find("cpu");
  std::vector<Entry> entries;
  absl::flat_hash_map<absl::string_view, std::pair<Sum, Sum>> zones;
  scene.finder.EligibleNodes(state, variant, scene.effort).ForEach([&](NodeId id) {
    if (within != nullptr && !within->Contains(id)) return;
    const Node& node = state.nodes[id];
    const absl::string_view zone = FirstLabel(node.spec, state.gangs[row.gang].spec.zone_keys).value_or("");
    const std::pair<Sum, Sum> free = FreeOn(node, memory, cpu);
    auto& [zone_memory, zone_cpu] = zones[zone];
    zone_memory += free.first;
    zone_cpu += free.second;
    scene.effort.Spend(kEffortPerSortedNode);
    if (HasRoom(node, state.shapes[variant].request, When::kNow))
      entries.push_back({id, RankingOf(row.spec, node.spec), zone, {}, free});
  });
  for (Entry& entry : entries) entry.free_in_zone = zones[entry.zone];
  std::ranges::sort(entries, {}, [&](const Entry& it) {
    return std::tie(it.ranking, it.free_in_zone, it.zone, it.free, state.nodes[it.id].name);
  });
  Nodes nodes;
  for (const Entry& entry : entries) nodes.push_back(entry.id);
  return nodes;
}

// How many tasks a node has room for.
using Capacity = std::pair<uint32_t, NodeId>;

// Takes the capacities in ascending order. Empty if they do not hold `count`.
Nodes FillFewest(std::vector<Capacity> capacities, uint32_t count) {
  Nodes nodes;
  while (count > 0 && !capacities.empty()) {
    const auto chosen =
        std::ranges::lower_bound(capacities, std::min(count, capacities.back().first), {}, &Capacity::first);
    const uint32_t taken = std::min(count, chosen->first);
    nodes.insert(nodes.end(), taken, chosen->second);
    count -= taken;
    capacities.erase(chosen);
  }
  return count == 0 ? nodes : Nodes{};
}

Nodes LeastFragmented(const State& state, const Nodes& order, const Resources& request, uint32_t count) {
  std::vector<Capacity> capacities;
  for (const NodeId node : order) {
    if (const uint32_t room = CountRoom(state.nodes[node], request); room > 0) capacities.emplace_back(room, node);
  }
  if (capacities.empty()) return {};
  std::ranges::stable_sort(capacities, {}, &Capacity::first);
  if (const uint32_t largest = capacities.back().first; count < largest) {
    // Nodes that are nearly empty are kept for larger jobs.
    const auto end = std::ranges::lower_bound(capacities, (count + largest) / 2, {}, &Capacity::first);
    if (Nodes nodes = FillFewest({capacities.begin(), end}, count); !nodes.empty()) return nodes;
  }
  return FillFewest(std::move(capacities), count);
}

class Packer {
 public:
  Packer(const Scene& scene, const Lineup& lineup, Packing packing, const NodeSet* within)
      : scene_(scene),
        places_(lineup.places()),
        packing_(packing),
        rehearsal_(scene, lineup.application()),
        nodes_(places_.size()) {
    for (const Kind& kind : lineup.kinds()) {
      for (const uint32_t index : kind.places) {
        const Place& place = places_[index];
        if (index == 0) {
          first_order_ = InOrder(scene, place.group, place.variant, within);
          continue;
        }
        if (runs_.empty() || runs_.back().variant != place.variant || runs_.back().group != place.group) {
          runs_.push_back({place.group, place.variant, InOrder(scene, place.group, place.variant, within)});
        }
        runs_.back().places.push_back(index);
      }
    }
  }

  std::optional<Nodes> Pack() {
    const Run* longest = runs_.empty()
                             ? nullptr
                             : &*std::ranges::max_element(runs_, {}, [](const Run& run) { return run.places.size(); });
    const auto room_on = [&](NodeId node) -> int64_t {
      if (longest == nullptr || !Fits(scene_, longest->variant, node)) return 0;
      return CountRoom(scene_.state.nodes[node], scene_.state.shapes[longest->variant].request);
    };
    int64_t leeway = 0;
    if (longest != nullptr) {
      for (const NodeId node : longest->order)
        leeway += CountRoom(scene_.state.nodes[node], scene_.state.shapes[longest->variant].request);
      leeway -= std::ssize(longest->places);
    }
    int attempts = 0;
    for (const NodeId node : first_order_) {
      if (leeway < 0 || attempts == kMostFirstNodes) break;
      const int64_t room_before = room_on(node);
      if (!Put(0, node)) continue;
      if (room_before - room_on(node) <= leeway) {
        if (std::ranges::all_of(runs_, [&](const Run& run) { return PackRun(run); })) return std::move(nodes_);
        ++attempts;
      }
      rehearsal_.Rewind(0);
    }
    return std::nullopt;
  }

 private:
  // Places of one group and kind, without the first of all.
  struct Run {
    GroupId group;
    ShapeId variant;
    Nodes order;
    std::vector<uint32_t> places;
  };

  bool Put(uint32_t index, NodeId node) {
    if (!Fits(scene_, places_[index].variant, node)) return false;
    rehearsal_.Put(places_[index], nodes_[index] = node);
    return true;
  }

  bool PackRun(const Run& run) {
    if (packing_ == Packing::kLeastFragmented) {
      const size_t before = rehearsal_.size();
      const Nodes nodes =
          LeastFragmented(scene_.state, run.order, scene_.state.shapes[run.variant].request, run.places.size());
      size_t done = 0;
      while (done < nodes.size() && Put(run.places[done], nodes[done])) ++done;
      if (done == run.places.size()) return true;
      rehearsal_.Rewind(before);
    }
    // Under spread, a node that was passed may fit again once others have been filled.
    size_t at = 0;
    for (const uint32_t index : run.places) {
      for (size_t passed = 0;; ++passed, ++at) {
        if (passed == run.order.size()) return false;
        if (Put(index, run.order[at % run.order.size()])) break;
      }
      if (packing_ == Packing::kEven) ++at;
    }
    return true;
  }

  Scene scene_;
  const std::vector<Place>& places_;
  Packing packing_;
  Rehearsal rehearsal_;
  Nodes first_order_;
  std::vector<Run> runs_;
  Nodes nodes_;
};

}  // namespace

std::optional<Nodes> Pack(const Scene& scene, const Lineup& lineup, Packing packing, const NodeSet* within) {
  return lineup.places().empty() ? Nodes{} : Packer(scene, lineup, packing, within).Pack();
}

double Fullness(const Scene& scene, const Lineup& lineup, const Nodes& nodes) {
  Rehearsal rehearsal(scene, lineup.application());
  for (size_t i = 0; i < nodes.size(); ++i) rehearsal.Put(lineup.places()[i], nodes[i]);
  double sum = 0;
  for (const NodeId id : nodes) {
    const Node& node = scene.state.nodes[id];
    double fullest = 0;
    for (const Amount& capacity : node.capacity) {
      const Sum foreign = node.foreign[capacity.resource];
      if (capacity.value > foreign)
        fullest = std::max(fullest, Ratio(node.load.used[capacity.resource] - foreign, capacity.value - foreign));
    }
    sum += fullest;
  }
  return nodes.empty() ? 0 : sum / static_cast<double>(nodes.size());
}

NodeId ChooseNode(const Scene& scene, GroupId group, ShapeId variant, const NodeSet* within) {
  const State& state = scene.state;
  const Packing packing = state.gangs[state.groups[group].gang].spec.packing;
  const NodeId any = scene.finder.Find(state, variant, scene.effort, within);
  if (!any || packing == Packing::kNodeOrder) return any;
  Nodes nodes = InOrder(scene, group, variant, within);
  std::erase_if(nodes, [&](NodeId node) { return !Fits(scene, variant, node); });
  if (packing != Packing::kLeastFragmented) return nodes.front();
  NodeSet own;
  for (const Role role : {Role::kRequired, Role::kSurplus, Role::kSlot}) {
    for (const TaskId task : state.roster.Of(group, role)) own.Insert(state.tasks[task].node);
  }
  return std::ranges::min(nodes, {}, [&](NodeId node) {
    return std::pair(!own.Contains(node), CountRoom(state.nodes[node], state.shapes[variant].request));
  });
}

}  // namespace berth
