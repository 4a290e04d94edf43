#pragma once

#include <optional>
#include <vector>

#include "cli/connection.h"
#include "cli/what_if/manifests.h"
#include "cli/what_if/notes.h"
#include "k8shim/volumes/tracker.h"

namespace berth::cli {

// Adds to pods what their volumes imply, as the shim does. The cluster's storage is read when a pod first needs it.
// What it is given must outlive it.
class Claims final : private k8shim::Timers {
 public:
  Claims(Connection& connection, const std::vector<Manifest>& manifests, k8shim::Cache& cache, Notes& notes)
      : connection_(connection), manifests_(manifests), cache_(cache), notes_(notes), volumes_(cache, *this, {}) {}

  // A claim that is yet to be made, by the files or for the pod, is left out with a note.
  k8shim::VolumeTracker::Waiting AsWaiting(const k8shim::PodPtr& pod);

 private:
  // Nothing changes while a question is put together, so nothing is ever due.
  [[nodiscard]] absl::Duration Now() const override { return {}; }
  [[nodiscard]] absl::Time WallTime() const override { return {}; }
  void After(absl::Duration /*delay*/, std::function<void()> /*task*/) override {}

  absl::Status ReadStorage();

  Connection& connection_;
  const std::vector<Manifest>& manifests_;
  k8shim::Cache& cache_;
  Notes& notes_;
  k8shim::VolumeTracker volumes_;
  std::optional<absl::Status> read_;
};

}  // namespace berth::cli
