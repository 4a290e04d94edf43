#include "core/model/resources.h"

#include <algorithm>
#include <limits>

namespace berth {

int64_t Clamp(Sum sum) { return static_cast<int64_t>(std::clamp<Sum>(sum, 0, std::numeric_limits<int64_t>::max())); }

void Totals::Add(ResourceId resource, Sum change) {
  for (Entry& entry : entries_) {
    if (entry.resource != resource) continue;
    entry.value += change;
    if (entry.value == 0) {
      entry = entries_.back();
      entries_.pop_back();
    }
    return;
  }
  if (change != 0) entries_.push_back({change, resource});
}

}  // namespace berth
