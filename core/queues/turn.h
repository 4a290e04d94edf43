#pragma once

#include <compare>
#include <cstdint>

#include "core/model/nanos.h"

namespace berth {

// An ask's place in its leaf queue. Lower goes first, and no two asks tie.
struct Turn {
  int64_t negated_priority = 0;
  Nanos application_time = 0;
  uint64_t application_sequence = 0;
  Nanos ask_time = 0;
  uint64_t ask_sequence = 0;

  friend std::strong_ordering operator<=>(const Turn&, const Turn&) = default;
};

}  // namespace berth
