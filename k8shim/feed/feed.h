#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "k8shim/cache/cache.h"

namespace berth {
class UpdateWriter;
}  // namespace berth

namespace berth::k8shim {

// What one stream has told the core. It sends only what differs from that, and declares and removes applications and
// shapes with their first and last pod. Not thread-safe.
class Feed {
 public:
  // The writer must outlive this.
  explicit Feed(UpdateWriter& writer) : writer_(writer) {}

  void SetNode(const Node& node);
  void RemoveNode(absl::string_view name);

  // A pod that was an allocation waits again.
  void SetAsk(const PodPtr& pod) { Set(pod, ""); }
  void SetAllocation(const PodPtr& pod, const std::string& node) { Set(pod, node); }
  void RemovePod(absl::string_view uid);
  [[nodiscard]] bool IsAsk(absl::string_view uid) const;

  // Answers to placements.
  void Confirm(const std::string& uid, uint64_t attempt);
  void Fail(const std::string& uid, uint64_t attempt, const std::string& reason, bool outdated);

  // An ask is rejected along with its shape, whose rejection says why. This gives that reason, or an empty one.
  void NoteRejectedShape(uint64_t shape_id, const std::string& reason);
  [[nodiscard]] absl::string_view ShapeRejection(absl::string_view uid) const;

 private:
  struct Work {
    PodPtr pod;
    std::string node;  // Empty for an ask.
    uint64_t shape_id = 0;
  };
  struct Application {
    size_t pods = 0;
    int64_t create_time = 0;
  };

  void Set(const PodPtr& pod, const std::string& node);
  void JoinApplication(const Pod& pod);
  void DropReferences(const Work& work);

  UpdateWriter& writer_;
  absl::flat_hash_map<std::string, Work> work_;
  absl::flat_hash_map<std::string, Application> applications_;
  // Every shape in use, with the reason if it was rejected.
  absl::flat_hash_map<uint64_t, std::string> shapes_;
};

}  // namespace berth::k8shim
