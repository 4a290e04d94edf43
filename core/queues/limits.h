#pragma once

#include <cstdint>
#include <optional>

#include "core/model/refusal.h"
#include "core/model/state.h"

// Whether an ask stays within the maximums of its queues, its user and its group.
namespace berth {

// What an ask would add to its quotas.
struct Demand {
  const Resources& request;
  bool starts_application = false;
  bool is_reserved = false;  // Its quotas count it already.
};

// What asks ahead of it are going to add to one quota.
struct Ahead {
  Totals amounts;
  uint64_t applications = 0;
};

struct Excess {
  QuotaId quota;
  Amount need;  // No resource means the limit on applications.
  int64_t available = 0;
};

[[nodiscard]] std::optional<Excess> CheckQuota(const State& state, QuotaId id, Demand demand, When when,
                                               const Ahead* ahead = nullptr);
// The first of the account's quotas that refuses.
[[nodiscard]] std::optional<Excess> CheckAccount(const State& state, AccountId id, Demand demand, When when);

[[nodiscard]] Refusal ToRefusal(const State& state, const Excess& excess);

[[nodiscard]] bool LimitsApplications(const State& state, AccountId id);
[[nodiscard]] bool LimitsResources(const State& state, AccountId id);

}  // namespace berth
