#pragma once

#include <cstdint>
#include <vector>

#include "core/model/table.h"

namespace berth {

// A set of ids with constant-time changes. Its order depends on nothing but the calls made.
template <typename IdType>
class IdSet {
 public:
  void Insert(IdType id) {
    if (Contains(id)) return;
    ids_.push_back(id);
    position_[id] = static_cast<uint32_t>(ids_.size());
  }

  // Moves the last id into the gap.
  void Erase(IdType id) {
    if (!Contains(id)) return;
    const uint32_t position = position_[id];
    ids_[position - 1] = ids_.back();
    position_[ids_.back()] = position;
    position_[id] = 0;
    ids_.pop_back();
  }

  IdType Pop() {
    const IdType id = ids_.back();
    Erase(id);
    return id;
  }

  void Clear() {
    while (!empty()) Pop();
  }

  [[nodiscard]] bool Contains(IdType id) const { return position_[id] != 0; }
  [[nodiscard]] bool empty() const { return ids_.empty(); }
  [[nodiscard]] size_t size() const { return ids_.size(); }
  [[nodiscard]] const std::vector<IdType>& ids() const { return ids_; }

 private:
  friend struct Reflection;

  std::vector<IdType> ids_;
  Column<IdType, uint32_t> position_;  // Counted from 1; 0 means absent.
};

// Which members belong to which owner, each to at most one, with constant-time changes.
template <typename OwnerId, typename MemberId>
class Membership {
 public:
  // The member must have no owner.
  void Add(OwnerId owner, MemberId member) {
    std::vector<MemberId>& list = members_[owner];
    places_[member] = {owner, static_cast<uint32_t>(list.size())};
    list.push_back(member);
  }

  // Does nothing if the member has no owner. Moves that owner's last member into the gap.
  void Remove(MemberId member) {
    const Place place = places_[member];
    if (!place.owner) return;
    std::vector<MemberId>& list = members_[place.owner];
    list[place.position] = list.back();
    places_[list.back()].position = place.position;
    places_[member] = {};
    list.pop_back();
    // Owners' ids are recycled, and a small owner should not inherit a large one's memory.
    if (list.empty() && list.capacity() > 16) list = std::vector<MemberId>();
  }

  [[nodiscard]] OwnerId OwnerOf(MemberId member) const { return places_[member].owner; }
  // Valid until the next change.
  [[nodiscard]] const std::vector<MemberId>& Of(OwnerId owner) const { return members_[owner]; }

 private:
  friend struct Reflection;

  struct Place {
    OwnerId owner;
    uint32_t position = 0;
  };

  Column<OwnerId, std::vector<MemberId>> members_;
  Column<MemberId, Place> places_;
};

}  // namespace berth
