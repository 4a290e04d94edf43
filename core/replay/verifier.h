#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/journal/reader.h"
#include "core/replay/difference.h"

namespace berth::replay {

// Gives a journal's inputs to new engines, and compares their decisions with the recorded ones until one differs.
class Verifier final : public journal::Listener {
 public:
  struct Verdict {
    uint64_t decisions = 0;  // These three count what came out the same.
    uint64_t placements = 0;
    uint64_t victims = 0;
    std::string other_engine;  // Set if what was replayed last was written by another version.

    std::optional<Difference> difference;
    std::string partition;  // These three say where that is.
    Nanos time = 0;
    uint64_t entry = 0;
  };

  void OnSegment(const journal::SegmentHeader& header, std::vector<journal::SavedPartition> partitions) override;
  void OnEntry(journal::Entry entry) override;

  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

 private:
  std::map<std::string, Partition> partitions_;
  Verdict verdict_;
};

}  // namespace berth::replay
