#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/views/call.h"

namespace berth::views {

// Why the pods of one page wait. The survey explains only the largest sets, so the engine is asked about the rest.
class WaitMessages {
 public:
  // `pods` are rows of the survey. They need not wait.
  WaitMessages(const Call& call, const std::vector<uint32_t>& pods);

  // For one of those that waits. Empty if it only awaits its turn.
  [[nodiscard]] absl::string_view Of(const PodRow& pod) const;

 private:
  const Survey& survey_;
  std::map<uint32_t, std::string> rest_;  // By wait.
};

}  // namespace berth::views
