#pragma once

#include <cstdio>
#include <cstdlib>
#include <source_location>

namespace berth {

// Ends the process if an invariant of our own code is broken. Never for bad input, which earns a status.
inline void Check(bool holds, const char* invariant, std::source_location where = std::source_location::current()) {
  if (holds) [[likely]] {
    return;
  }
  (void)std::fprintf(stderr, "%s:%u: broken invariant: %s\n", where.file_name(), where.line(), invariant);
  std::abort();
}

}  // namespace berth
