#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/model/ids.h"

namespace berth {

// Amounts as they arrive: sorted by name, each name once, none negative.
using NamedAmounts = std::vector<std::pair<std::string, int64_t>>;

struct Amount {
  ResourceId resource;
  int64_t value = 0;

  friend bool operator==(const Amount&, const Amount&) = default;
};

// A request or a capacity, in the order of the resources' names.
using Resources = absl::InlinedVector<Amount, 4>;

// Null if the resource is not listed.
inline const Amount* FindAmount(const Resources& amounts, ResourceId resource) {
  for (const Amount& amount : amounts) {
    if (amount.resource == resource) return &amount;
  }
  return nullptr;
}

inline bool Covers(const Resources& room, const Resources& request) {
  return std::ranges::all_of(request, [&](const Amount& need) {
    const Amount* held = FindAmount(room, need.resource);
    return held != nullptr && held->value >= need.value;
  });
}

// A sum of amounts. It has 128 bits, so that no number of 64-bit amounts overflows it and subtracting is exact.
using Sum = __int128;

// The nearest value from 0 to 2^63 - 1.
inline int64_t Clamp(Sum sum) { return static_cast<int64_t>(std::clamp<Sum>(sum, 0, INT64_MAX)); }

// A ratio of sums. Converts as 64-bit integers where it can, which is several times faster.
inline double Ratio(Sum part, Sum whole) {
  if (((part | whole) >> 63) != 0) return static_cast<double>(part) / static_cast<double>(whole);
  return static_cast<double>(static_cast<int64_t>(part)) / static_cast<double>(static_cast<int64_t>(whole));
}

// Sums per resource. Holds no zeros, so it never mentions a resource whose id may have been recycled.
class Totals {
 public:
  struct Entry {
    Sum value = 0;
    ResourceId resource;
  };

  // A sign of -1 subtracts.
  void Add(const Resources& amounts, int sign = 1);
  void Subtract(const Resources& amounts) { Add(amounts, -1); }
  void Add(ResourceId resource, Sum change);

  Sum operator[](ResourceId resource) const {
    for (const Entry& entry : entries_) {
      if (entry.resource == resource) return entry.value;
    }
    return 0;
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  // In no particular order.
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

 private:
  friend struct Reflection;

  absl::InlinedVector<Entry, 3> entries_;
};

// Whether room is counted as it is, or as it will be when every task that is ending has gone.
enum class When : uint8_t { kNow, kEventually };

// What weighs on a node or a quota.
struct Load {
  Totals used;
  Totals leaving;   // The part of `used` that is expected to be released.
  Totals reserved;  // Promised to asks that wait for it.

  // What a new ask cannot have. A reservation and the tasks that it replaces are paid for once.
  // `own` is the part of `reserved` that is the ask's.
  [[nodiscard]] Sum Taken(ResourceId resource, When when = When::kNow, int64_t own = 0) const {
    const Sum growth = reserved[resource] - own - leaving[resource];
    return used[resource] + (when == When::kEventually || growth > 0 ? growth : 0);
  }
};

}  // namespace berth
