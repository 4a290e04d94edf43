#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "k8shim/client/api_message.h"
#include "k8shim/gangs/spec.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim {

// The PodGroup objects of scheduler-plugins and of Volcano. Pure functions.

enum class PodGroupKind : uint8_t { kSchedulerPlugins, kVolcano };

// The part of a status that the shim keeps true.
struct PodGroupStatus {
  std::string phase;
  int64_t running = 0;
  int64_t succeeded = 0;
  int64_t failed = 0;
  // Of Volcano's one condition that is true. Empty if there is none.
  std::string condition;
  std::string reason;

  friend bool operator==(const PodGroupStatus&, const PodGroupStatus&) = default;
};

struct PodGroup {
  std::string space;
  std::string name;
  std::string uid;
  uint32_t min_members = 1;
  std::map<std::string, uint32_t> min_of_task;  // Their sum is at most `min_members`.
  GangSpec spec;                                // Without groups.
  absl::Status problem;
  PodGroupStatus status;
};

PodGroup ReadPodGroup(Json object);
PodGroupStatus ReadPodGroupStatus(Json status);

std::string PodGroupsPath(PodGroupKind kind);

// `message` and `now` go into the condition. Without a `subresource`, the status is written through the object itself.
ApiRequest StatusRequest(PodGroupKind kind, const PodGroup& group, const PodGroupStatus& status,
                         const std::string& message, absl::Time now, bool subresource);

}  // namespace berth::k8shim
