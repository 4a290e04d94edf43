#pragma once

#include <cstdint>
#include <vector>

#include "core/gang/scene.h"

namespace berth {

// One member that needs room.
struct Place {
  TaskId member;  // None if it does not exist yet.
  GroupId group;
  ShapeId shape;
  ShapeId variant;
  IdentityId identity;
};

// The places that nodes refuse alike.
struct Kind {
  ShapeId variant;
  std::vector<uint32_t> places;
};

// All that a waiting gang needs to start. The gang's members and groups must not change while it is read.
class Lineup {
 public:
  // Each group must be complete.
  Lineup(const Scene& scene, GangId gang, ApplicationId application);
  Lineup(const Lineup&) = delete;
  Lineup& operator=(const Lineup&) = delete;
  ~Lineup();

  [[nodiscard]] const Gang& gang() const { return scene_.state.gangs[gang_]; }
  [[nodiscard]] ApplicationId application() const { return application_; }
  // In the order of the groups.
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }
  // The hardest to place first: those with the fewest eligible nodes, and then the largest.
  [[nodiscard]] const std::vector<Kind>& kinds() const { return kinds_; }
  [[nodiscard]] bool HasHardRelations() const;
  // What its quotas must allow.
  [[nodiscard]] const Resources& total() const { return total_; }
  // The places that only `min_resources` calls for.
  [[nodiscard]] uint32_t spare() const { return spare_; }

 private:
  void AddDescribed(GroupId group, uint32_t count);
  void FindKinds();

  Scene scene_;
  GangId gang_;
  ApplicationId application_;
  std::vector<Place> places_;
  std::vector<Kind> kinds_;
  std::vector<ShapeId> own_variants_;
  Resources total_;
  uint32_t spare_ = 0;
};

[[nodiscard]] Resources Uncovered(const Resources& wanted, const Totals& covered);

// How many tasks of this size fit into what `covered` leaves of `wanted`. Zero if they hold nothing of it.
[[nodiscard]] uint32_t CountSpare(const Resources& wanted, const Totals& covered, const Resources& request);

// How many tasks of this size the node has room for now, up to kMaxGangSize.
[[nodiscard]] uint32_t CountRoom(const Node& node, const Resources& request);

}  // namespace berth
