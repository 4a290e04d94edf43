#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "eventsvc/record.h"

namespace berth::events {

// berth.v1.EventQuery says what each member means.
struct Query {
  std::optional<uint64_t> start;
  std::optional<uint64_t> last;
  uint64_t count = 0;
  std::string partition;
  std::string application;
  std::string pod;
  std::string node;
  std::string queue;
  std::vector<Type> types;
  int64_t since = 0;
  int64_t until = 0;

  [[nodiscard]] bool Matches(const Record& record) const;
};

}  // namespace berth::events
