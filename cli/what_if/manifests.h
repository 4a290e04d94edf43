#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/views.h"

namespace berth::cli {

// One Kubernetes object of a user's file.
struct Manifest {
  Answer document;  // Owns `object`.
  Json object;
  std::string source;  // For messages: "job.yaml, document 2".

  [[nodiscard]] absl::string_view kind() const { return object["kind"].Text(); }
  [[nodiscard]] absl::string_view name() const { return object["metadata"]["name"].Text(); }
};

// Reads YAML or JSON with any number of documents, and opens Lists. Each object has a kind, and there is at least one.
absl::StatusOr<std::vector<Manifest>> ReadManifests(const std::string& path);

// Null if there is none.
const Manifest* FindManifest(const std::vector<Manifest>& manifests, absl::string_view kind, absl::string_view name);

// The object as JSON, with some members replaced by other JSON. Empty text takes a member out.
std::string Edited(Json object, const std::map<std::string, std::string>& members);
std::string JsonString(absl::string_view text);
std::string JsonArray(const std::vector<std::string>& items);

}  // namespace berth::cli
