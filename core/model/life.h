#pragma once

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/model/nanos.h"
#include "core/model/resources.h"

namespace berth {

// The states of an application.
enum class Stage : uint8_t {
  kNew,       // In a queue, with no task yet.
  kRejected,  // No rule admits it. It becomes new again if that is mended.
  kAccepted,  // Has tasks, none of which has been placed.
  kRunning,
  kCompleting,  // Its last task has ended.
  kCompleted,
  kExpired,   // Dropped from the finished applications.
  kResuming,  // Its gang has dissolved. It is accepted again at once.
  kFailing,   // Its gang has failed, and tasks are left.
  kFailed,
};

constexpr absl::string_view NameOf(Stage stage) {
  constexpr absl::string_view kNames[] = {"New",       "Rejected", "Accepted", "Running", "Completing",
                                          "Completed", "Expired",  "Resuming", "Failing", "Failed"};
  return kNames[static_cast<size_t>(stage)];
}

// What is remembered of one application from its submission to its end.
struct Life {
  struct Change {
    Nanos time = 0;
    Stage stage = Stage::kNew;
  };
  static constexpr size_t kMaxChanges = 64;

  Stage stage = Stage::kNew;
  std::vector<Change> changes;  // The latest, oldest first.
  Nanos start_time = 0;         // When it first ran, or zero.
  NamedAmounts most_used;       // In no particular order.
};

}  // namespace berth
