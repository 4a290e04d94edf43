#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/what_if/manifests.h"
#include "cli/what_if/notes.h"

namespace berth::cli {

// The pods that one object would make at first.
struct Workload {
  std::string title;  // For messages: "Job train".
  std::string space;
  std::string name;
  std::string collection;  // The API server's path for the object. Empty for a bare pod.
  std::string pod;         // As JSON, with `generateName` for a name.
  int64_t count = 1;

  [[nodiscard]] std::string PodName(int64_t index) const;
};

// Nothing if the kind is not one that is known to make pods.
absl::StatusOr<std::optional<Workload>> ReadWorkload(const Manifest& manifest, const std::string& space, Notes& notes);

}  // namespace berth::cli
