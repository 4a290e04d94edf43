#pragma once

#include "absl/time/time.h"

namespace berth::k8shim::migration {

struct Settings {
  absl::Duration phase_timeout = absl::Minutes(5);
  // From the call that pauses a live source to the commit.
  absl::Duration max_pause = absl::Seconds(2);
  // Of finished Migration objects.
  absl::Duration retention = absl::Hours(1);
};

}  // namespace berth::k8shim::migration
