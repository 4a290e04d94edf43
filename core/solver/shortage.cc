#include "core/solver/shortage.h"

namespace berth::solver {

bool Shortage::Run(const Instance& instance, Effort& effort) {
  while (host_sets_.size() < instance.options.size()) {
    if (effort.Exhausted()) return false;
    const std::vector<Option>& options = instance.options[host_sets_.size()];
    std::vector<uint64_t>& set = host_sets_.emplace_back(instance.problem->hosts.size() / 64 + 1);
    for (const Option& option : options) set[option.host / 64] |= uint64_t{1} << (option.host % 64);
    effort.Spend(4 + options.size() / 4);
  }
  for (; next_ < instance.workloads() && !proven_; ++next_) {
    if (effort.Exhausted()) return false;
    Examine(instance, next_, effort);
  }
  return true;
}

void Shortage::Examine(const Instance& instance, int32_t workload, Effort& effort) {
  const std::vector<uint64_t>& hosts = host_sets_[workload];
  std::vector<int32_t> confined;
  for (int32_t other = 0; other < instance.workloads(); ++other) {
    uint64_t outside = 0;
    for (size_t word = 0; word < hosts.size(); ++word) outside |= host_sets_[other][word] & ~hosts[word];
    if (outside == 0) confined.push_back(other);
  }
  effort.Spend(host_sets_.size() * (4 + hosts.size()) / 12);

  for (size_t r = 0; r < instance.resources; ++r) {
    const int64_t slot = instance.request(workload, r);
    __int128 room = 0;
    __int128 slots = 0;
    for (const int32_t other : confined) {
      room -= instance.request(other, r);
      if (slot > 0) slots -= instance.request(other, r) / slot;
    }
    for (const Option& option : instance.options[workload]) {
      if (room >= 0 && slots >= 0) break;
      const int64_t free = instance.free[option.host * instance.resources + r];
      room += free;
      if (slot > 0) slots += free / slot;
      effort.Spend(1);
    }
    effort.Spend(confined.size());
    proven_ |= room < 0 || slots < 0;
  }
}

}  // namespace berth::solver
