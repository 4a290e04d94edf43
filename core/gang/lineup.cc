#include "core/gang/lineup.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/census/shapes.h"
#include "core/gang/rows.h"
#include "core/placement/free_room.h"
#include "core/placement/relation_rules.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerPlace = 4;
constexpr uint64_t kEffortPerKind = 40;

}  // namespace

Lineup::Lineup(const Scene& scene, GangId gang, ApplicationId application)
    : scene_(scene), gang_(gang), application_(application) {
  const State& state = scene.state;
  for (const GroupId group : this->gang().groups) {
    const uint32_t needed = state.groups[group].Needed();
    std::vector<TaskId> members = state.roster.Of(group, Role::kHeld);
    SortMembers(state, members);
    members.resize(std::min<size_t>(members.size(), needed));
    for (const TaskId id : members) {
      const Task& task = state.tasks[id];
      places_.push_back({id, group, task.shape, task.variant, task.identity});
    }
    AddDescribed(group, needed - members.size());
  }
  Totals sum;
  for (const Place& place : places_) sum.Add(state.shapes[place.shape].request);
  if (const Group& own = state.groups[this->gang().own]; own.shape) {
    const Resources& request = state.shapes[own.shape].request;
    spare_ = std::min<uint32_t>(CountSpare(this->gang().min_resources, sum, request), kMaxGangSize - places_.size());
    AddDescribed(this->gang().own, spare_);
    for (const Amount& each : request) sum.Add(each.resource, Sum{each.value} * spare_);
  }
  for (const Amount& least : this->gang().min_resources) {
    sum.Add(least.resource, std::max<Sum>(least.value - sum[least.resource], 0));
  }
  for (const Totals::Entry& entry : sum) total_.push_back({entry.resource, Clamp(entry.value)});
  std::ranges::sort(total_, {}, [&](const Amount& each) -> const auto& { return state.resources[each.resource].name; });
  FindKinds();
  scene.effort.Spend((kEffortPerPlace * places_.size()) + (kEffortPerKind * kinds_.size()));
}

Lineup::~Lineup() {
  for (const Kind& kind : kinds_) scene_.finder.Forget(kind.variant);
  for (const ShapeId variant : own_variants_) Release(scene_.state, variant);
}

bool Lineup::HasHardRelations() const {
  return std::ranges::any_of(
      kinds_, [&](const Kind& kind) { return berth::HasHardRelations(scene_.state.shapes[kind.variant]); });
}

void Lineup::AddDescribed(GroupId group, uint32_t count) {
  if (count == 0) return;
  const Group& row = scene_.state.groups[group];
  const ShapeId variant = AcquireVariant(scene_.state, {.identity = row.identity, .shape = row.shape});
  own_variants_.push_back(variant);
  places_.insert(places_.end(), count, {{}, group, row.shape, variant, row.identity});
}

void Lineup::FindKinds() {
  const State& state = scene_.state;
  absl::flat_hash_map<ShapeId, size_t> positions;
  for (uint32_t i = 0; i < places_.size(); ++i) {
    const auto [entry, added] = positions.try_emplace(places_[i].variant, kinds_.size());
    if (added) kinds_.push_back({places_[i].variant});
    kinds_[entry->second].places.push_back(i);
  }
  if (kinds_.size() < 2) return;
  absl::flat_hash_map<ShapeId, std::pair<int, double>> ease;
  for (const Kind& kind : kinds_) {
    auto& [nodes, negated_size] = ease[kind.variant];
    for (const uint64_t block : scene_.finder.EligibleNodes(state, kind.variant, scene_.effort).blocks()) {
      nodes += std::popcount(block);
    }
    for (const Amount& need : state.shapes[kind.variant].request) {
      negated_size = std::min(negated_size, -Ratio(need.value, std::max<Sum>(state.capacity[need.resource], 1)));
    }
  }
  std::ranges::stable_sort(kinds_, {}, [&](const Kind& kind) { return ease[kind.variant]; });
}

Resources Uncovered(const Resources& wanted, const Totals& covered) {
  Resources rest;
  for (const Amount& each : wanted) {
    if (each.value > covered[each.resource])
      rest.push_back({each.resource, Clamp(each.value - covered[each.resource])});
  }
  return rest;
}

uint32_t CountSpare(const Resources& wanted, const Totals& covered, const Resources& request) {
  std::optional<Sum> count;
  for (const Amount& least : wanted) {
    const Amount* each = FindAmount(request, least.resource);
    if (each != nullptr)
      count = std::min(count.value_or(kMaxGangSize), (least.value - covered[least.resource]) / each->value);
  }
  return static_cast<uint32_t>(Clamp(count.value_or(0)));
}

uint32_t CountRoom(const Node& node, const Resources& request) {
  int64_t count = kMaxGangSize;
  for (const Amount& need : request) {
    const Amount* capacity = FindAmount(node.capacity, need.resource);
    if (capacity == nullptr) return 0;
    count = std::min(count, Clamp(RoomOn(node, *capacity, When::kNow)) / need.value);
  }
  return static_cast<uint32_t>(count);
}

}  // namespace berth
