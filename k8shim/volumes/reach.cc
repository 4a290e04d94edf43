#include "k8shim/volumes/reach.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {

bool IsEverywhere(const Reach& reach) { return std::ranges::any_of(reach, &Selector::empty); }

bool Reaches(const Reach& reach, const Labels& node_labels) {
  return std::ranges::any_of(reach, [&](const Selector& selector) { return Matches(selector, node_labels); });
}

Reach Intersect(const Reach& left, const Reach& right) {
  Reach both;
  for (const Selector& first : left) {
    for (const Selector& second : right) {
      Selector& joined = both.emplace_back(first);
      joined.insert(joined.end(), second.begin(), second.end());
    }
  }
  return both;
}

Reach Compact(const std::vector<const Reach*>& united) {
  Reach compact;
  absl::flat_hash_set<Selector> seen;
  std::map<std::string, std::vector<std::string>> values_by_key;
  for (const Reach* reach : united) {
    for (const Selector& selector : *reach) {
      if (selector.empty()) return Everywhere();
      if (const Requirement& first = selector.front(); selector.size() == 1 && first.op == Requirement::Operator::kIn) {
        std::vector<std::string>& values = values_by_key[first.key];
        values.insert(values.end(), first.values.begin(), first.values.end());
      } else if (seen.insert(selector).second) {
        compact.push_back(selector);
      }
    }
  }
  for (auto& [key, values] : values_by_key) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    compact.push_back({{key, Requirement::Operator::kIn, std::move(values)}});
  }
  return compact;
}

}  // namespace berth::k8shim
