// Times the scan of free room, as this processor runs it and portably. Prints nanoseconds per 1,000 nodes as JSON.
#include "core/placement/scan.h"

#include <bit>
#include <random>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/check.h"
#include "common/thread_time.h"

namespace berth {
namespace {

constexpr int kBlock = 64;
constexpr int kNodes = 80 * kBlock;
constexpr int kRounds = 64'000;

struct Timing {
  double nanos = 0;
  int64_t found = 0;
};

Timing Time(uint64_t (*scan)(const int64_t*, int64_t), const std::vector<int64_t>& room) {
  int64_t found = 0;
  const auto start = ThreadTime();
  for (int64_t needed = 1; needed <= kRounds; ++needed) {
    for (int first = 0; first < kNodes; first += kBlock) found += std::popcount(scan(&room[first], needed));
  }
  return {std::chrono::duration<double, std::nano>(ThreadTime() - start).count() * 1000 / kNodes / kRounds, found};
}

}  // namespace
}  // namespace berth

int main() {
  std::vector<int64_t> room(berth::kNodes);
  std::mt19937 random(1);
  for (int64_t& each : room) each = static_cast<int64_t>(random() % berth::kRounds);
  const berth::Timing chosen = berth::Time(berth::ScanBlock, room);
  const berth::Timing portable = berth::Time(berth::ScanBlockPortably, room);
  berth::Check(chosen.found == portable.found, "both scans find the same nodes");
  absl::PrintF("{\"vectorised\":%.1f,\"portable\":%.1f}\n", chosen.nanos, portable.nanos);
}
