#pragma once

#include <compare>
#include <cstdint>

#include "core/model/nanos.h"
#include "core/queues/shares.h"

namespace berth {

// An ask's place among its equals. Lower goes first, and no two asks tie.
struct Seniority {
  Nanos application_time = 0;
  uint64_t application_sequence = 0;
  Nanos ask_time = 0;
  uint64_t ask_sequence = 0;

  friend std::strong_ordering operator<=>(const Seniority&, const Seniority&) = default;
};

// An ask's place in its leaf queue. Lower goes first. The queue's policy decides which members are set.
struct Turn {
  int64_t early_priority = 0;  // Priorities are negated.
  ApplicationShares shares{};
  Nanos application_time = 0;
  int64_t late_priority = 0;
  Seniority seniority;

  friend std::partial_ordering operator<=>(const Turn&, const Turn&) = default;
};

}  // namespace berth
