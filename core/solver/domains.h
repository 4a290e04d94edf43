#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "core/solver/instance.h"

namespace berth::solver {

// The options that each workload still has in a tree search, as ascending indices into Instance::options. Changes are
// undone in reverse order.
class Domains {
 public:
  explicit Domains(std::shared_ptr<const Instance> instance)
      : instance_(std::move(instance)), pools_(instance_->workloads()), ranges_(instance_->workloads()) {}

  // Gives a workload all its options back. It cannot be undone.
  void Fill(int32_t workload, Effort& effort) {
    const size_t count = instance_->options[workload].size();
    std::vector<int32_t>& pool = pools_[workload];
    if (pool.empty()) {
      for (size_t rank = 0; rank < count; ++rank) pool.push_back(static_cast<int32_t>(rank));
      effort.Spend(count / 4);
    }
    ranges_[workload] = {0, count, count};
  }

  // Valid until the workload's next Filter.
  [[nodiscard]] absl::Span<const int32_t> of(int32_t workload) const {
    return {pools_[workload].data() + ranges_[workload].begin, ranges_[workload].end - ranges_[workload].begin};
  }

  // Keeps `count` options after the first `dropped`.
  void Slice(int32_t workload, size_t dropped, size_t count) {
    Range& range = Change(workload);
    range.begin += dropped;
    range.end = range.begin + count;
  }

  // Keeps the options that are worth at least `floor` and whose host passes.
  template <typename Passes>
  void Filter(int32_t workload, int64_t floor, Passes passes, Effort& effort) {
    Range& range = Change(workload);
    std::vector<int32_t>& pool = pools_[workload];
    const Option* options = instance_->options[workload].data();
    if (pool.size() < range.top + range.end - range.begin) pool.resize(range.top + range.end - range.begin);
    int32_t* ranks = pool.data();
    size_t kept = range.top;
    size_t read = range.begin;
    for (const size_t end = range.end; read < end && options[ranks[read]].value >= floor; ++read) {
      ranks[kept] = ranks[read];
      kept += passes(options[ranks[read]].host) ? 1 : 0;
    }
    effort.Spend(3 + (read - range.begin) / 5);
    range = {range.top, kept, kept};
  }

  [[nodiscard]] size_t mark() const { return trail_.size(); }
  void Undo(size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) ranges_[trail_.back().workload] = trail_.back().range;
  }

 private:
  struct Range {
    size_t begin = 0;
    size_t end = 0;
    size_t top = 0;  // The pool is unused from here on.
  };
  struct Earlier {
    int32_t workload = kNone;
    Range range;
  };

  Range& Change(int32_t workload) {
    trail_.push_back({workload, ranges_[workload]});
    return ranges_[workload];
  }

  std::shared_ptr<const Instance> instance_;
  std::vector<std::vector<int32_t>> pools_;  // By workload: all its options, then each filtered copy.
  std::vector<Range> ranges_;
  std::vector<Earlier> trail_;
};

}  // namespace berth::solver
