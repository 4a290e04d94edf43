#pragma once

#include "absl/functional/function_ref.h"
#include "core/host/host.h"

namespace berth {

// How other threads see the engine's state.
class HostReader {
 public:
  virtual ~HostReader() = default;

  // Runs `read` on the engine's thread, between two slices, and waits for it. Scheduling waits too, so a long reader
  // works in several calls. Returns false, without running it, once the core is stopping.
  [[nodiscard]] virtual bool Read(absl::FunctionRef<void(const Host&)> read) = 0;
};

}  // namespace berth
