#include "k8shim/cache/ledger.h"

#include <algorithm>

namespace berth::k8shim {

__int128 Ledger::Used(absl::string_view node, absl::string_view resource) const {
  const auto sums = nodes_.find(node);
  if (sums == nodes_.end()) return 0;
  for (const auto& [name, sum] : sums->second) {
    if (name == resource) return sum;
  }
  return 0;
}

std::optional<Ledger::Excess> Ledger::FindExcess(absl::string_view node, const Resources& allocatable) const {
  const auto sums = nodes_.find(node);
  if (sums == nodes_.end()) return std::nullopt;
  for (const auto& [name, sum] : sums->second) {
    const auto room = std::ranges::find(allocatable, name, &Resources::value_type::first);
    const int64_t limit = room == allocatable.end() ? 0 : room->second;
    if (sum > limit) return Excess{name, sum, limit};
  }
  return std::nullopt;
}

void Ledger::Change(const std::string& node, const Resources& request, int sign) {
  auto& sums = nodes_[node];
  if (sums.empty()) sums.reserve(request.size());
  for (const auto& [name, amount] : request) {
    auto sum = std::ranges::find(sums, name, &std::pair<std::string, __int128>::first);
    if (sum == sums.end()) sum = sums.emplace(sum, name, 0);
    sum->second += static_cast<__int128>(amount) * sign;
    if (sum->second == 0) sums.erase(sum);
  }
  if (sums.empty()) nodes_.erase(node);
}

}  // namespace berth::k8shim
