#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "k8shim/swm/object.h"

// What is kept of groups, Applications and the objects that they own. Pure functions, which accept any JSON.
namespace berth::k8shim::swm {

struct Group : Object {
  int64_t min_member = 1;
};

struct Application : Object {
  std::string group;  // Empty if it has none.
  std::string spec;   // JSON.
  std::vector<std::string> stopped_pods;
  bool orphaning = false;  // It is being deleted without what it owns.
};

struct OwnedPod : Object {
  enum class Phase : uint8_t { kPending, kRunning, kSucceeded, kFailed };

  std::string workload;
  std::string revision;
  std::string node;
  Phase phase = Phase::kPending;
  bool serves = false;  // Its role puts it behind Services.
  std::string trouble;  // Why it has failed, or is not scheduled.

  [[nodiscard]] bool finished() const { return phase == Phase::kSucceeded || phase == Phase::kFailed; }
};

struct Tables {
  Table<Group> groups;
  Table<Application> applications;
  Table<Object> plans;
  Table<Object> channels;
  Table<Object> services;  // Only those with kWorkloadIdLabel.
  Table<OwnedPod> pods;    // Likewise.
};

Group ReadGroup(Json json);
Application ReadApplication(Json json);
OwnedPod ReadOwnedPod(Json json);

// These are the ids of the ensemble's core application too.
std::string EnsembleOfGroup(const std::string& space, const std::string& group);
// That of its group, or one of its own.
std::string EnsembleOf(const Application& application);

}  // namespace berth::k8shim::swm
