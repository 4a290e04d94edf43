#pragma once

#include <algorithm>
#include <cstdint>

namespace berth {

// Ends a slice of work by count rather than by time, so that a run can be repeated exactly.
// A unit is about one look at one node.
class Effort {
 public:
  explicit Effort(int64_t allowed) : allowed_(allowed) {}

  void Spend(uint64_t units) { spent_ += static_cast<int64_t>(units); }
  void SpendAll() { spent_ = std::max(spent_, allowed_); }
  [[nodiscard]] bool Exhausted() const { return spent_ >= allowed_; }
  [[nodiscard]] int64_t spent() const { return spent_; }

 private:
  int64_t allowed_;
  int64_t spent_ = 0;
};

}  // namespace berth
