#include "core/model/resources.h"

namespace berth {

[[gnu::flatten]] void Totals::Add(const Resources& amounts, int sign) {
  for (const Amount& amount : amounts) Add(amount.resource, amount.value * sign);
}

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
