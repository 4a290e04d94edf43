#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "k8shim/cache/applications.h"
#include "k8shim/cache/cache.h"
#include "k8shim/feed/application_feed.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/timers.h"

namespace berth {
class UpdateWriter;
}  // namespace berth

namespace berth::k8shim {

// What one stream has told the core. It sends only what differs from that, and declares shapes and applications
// with their first pod. Not thread-safe.
class Feed {
 public:
  // What it is given must outlive it.
  Feed(UpdateWriter& writer, const Cache& cache, const Applications& applications, const Gangs& gangs, Timers& timers);

  ApplicationFeed& applications() { return application_feed_; }

  void SetNode(const Node& node, const NodeTokens& tokens);
  void RemoveNode(absl::string_view name);

  void SetNamespace(const Namespace& space);
  void RemoveNamespace(absl::string_view name);

  void SetBudget(const Budget& budget);
  void RemoveBudget(absl::string_view id);

  // Declares the gang, or removes it if it has no spec.
  void SetGang(const Gang& gang);

  // A pod that was an allocation waits again. The core heeds `reserved_node` in a snapshot only. Returns whether
  // anything was sent.
  bool SetAsk(const PodPtr& pod, const std::string& reserved_node) { return Set(pod, "", reserved_node); }
  void SetAllocation(const PodPtr& pod, const std::string& node) { Set(pod, node, ""); }
  void RemovePod(absl::string_view uid);
  [[nodiscard]] bool IsAsk(absl::string_view uid) const;

  // Answers to placements.
  void Confirm(const std::string& uid, uint64_t attempt);
  void Fail(const std::string& uid, uint64_t attempt, const std::string& reason, bool outdated);
  void FailDisruption(uint64_t id, const std::string& victim, const std::string& budget);

  // An ask is rejected along with its shape, whose rejection says why. This gives that reason, or an empty one.
  void NoteRejectedShape(uint64_t shape_id, const std::string& reason);
  [[nodiscard]] absl::string_view ShapeRejection(absl::string_view uid) const;

 private:
  struct Work {
    PodPtr pod;
    std::string node;  // Empty for an ask.
    uint64_t shape_id = 0;
    Standing standing;
  };

  bool Set(const PodPtr& pod, const std::string& node, const std::string& reserved_node);
  [[nodiscard]] Standing StandingOf(const Pod& pod) const;
  void DropReferences(const Work& work);

  UpdateWriter& writer_;
  const Cache& cache_;
  const Applications& applications_;
  const Gangs& gangs_;
  ApplicationFeed application_feed_;
  absl::flat_hash_map<std::string, std::shared_ptr<const GangSpec>> declared_;
  absl::flat_hash_map<std::string, Work> work_;
  // Every shape in use, with the reason if it was rejected.
  absl::flat_hash_map<uint64_t, std::string> shapes_;
};

}  // namespace berth::k8shim
