#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <utility>

namespace berth {

// A dense index into one table. Ids are recycled, so one is valid only while its row lives.
template <typename Tag>
struct Id {
  static constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();
  uint32_t index = kNone;

  explicit operator bool() const { return index != kNone; }
  friend std::strong_ordering operator<=>(Id, Id) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Id id) {
    return Hash::combine(std::move(hash), id.index);
  }
};

using AccountId = Id<struct AccountTag>;
using ApplicationId = Id<struct ApplicationTag>;
using BudgetId = Id<struct BudgetTag>;
using CohortId = Id<struct CohortTag>;
using DomainId = Id<struct DomainTag>;
using GangId = Id<struct GangTag>;
using GroupId = Id<struct GroupTag>;
using IdentityId = Id<struct IdentityTag>;
using NodeId = Id<struct NodeTag>;
using PoolId = Id<struct PoolTag>;
using QueueId = Id<struct QueueTag>;
using QuotaId = Id<struct QuotaTag>;
using RegionId = Id<struct RegionTag>;
using ResourceId = Id<struct ResourceTag>;
using SelectionId = Id<struct SelectionTag>;
using ShapeId = Id<struct ShapeTag>;
using TallyId = Id<struct TallyTag>;
using TaskId = Id<struct TaskTag>;
using TokenId = Id<struct TokenTag>;
using TopologyId = Id<struct TopologyTag>;

}  // namespace berth
