#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/solver/instance.h"
#include "core/solver/sweep.h"

namespace berth::solver {

// The least delays from or to one vertex, with none of the problem's flows routed. kUnlimited is out of reach.
struct DelayMap {
  std::vector<int64_t> by_host;  // Over listed paths too.
  std::vector<int64_t> by_port;
  std::vector<int32_t> via;
};

// Draws maps when they are first wanted, and keeps the latest ones within a fixed amount of memory.
//
// Flows of like bandwidth share a grade. Its maps leave out links too narrow for all of them, and places too far.
class DelayMaps {
 public:
  static constexpr int32_t kUnrestricted = 0;  // The grade that leaves out nothing.

  explicit DelayMaps(std::shared_ptr<const Instance> instance);

  [[nodiscard]] int32_t GradeOf(int32_t flow) const { return grade_of_[flow]; }
  // Null if the effort ran out first; asking again carries on. A map is valid until the next call.
  const DelayMap* Get(int32_t vertex, Direction direction, int32_t grade, Effort& effort);
  // Null unless it is at hand.
  [[nodiscard]] const DelayMap* Peek(int32_t vertex, Direction direction, int32_t grade) const {
    const int32_t slot = slots_[Key(vertex, direction, grade)];
    return slot == kNone ? nullptr : &maps_[slot];
  }

 private:
  struct Grade {
    int64_t bandwidth = 0;
    int64_t horizon = 0;
  };

  [[nodiscard]] int32_t Key(int32_t vertex, Direction direction, int32_t grade) const {
    return (vertex * 2 + direction) * static_cast<int32_t>(grades_.size()) + grade;
  }
  void SortIntoGrades();
  DelayMap& Admit(int32_t key);

  std::shared_ptr<const Instance> instance_;
  std::vector<Grade> grades_;
  std::vector<int32_t> grade_of_;
  std::vector<int32_t> slots_;  // By key.
  std::vector<DelayMap> maps_;  // By slot.
  std::vector<int32_t> keys_;   // By slot.
  size_t admitted_ = 0;
  int32_t drawing_ = kNone;  // A key.
  Sweep sweep_;
  std::vector<int64_t> by_vertex_;
};

}  // namespace berth::solver
