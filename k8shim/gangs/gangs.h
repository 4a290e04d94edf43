#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "k8shim/cache/cache.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/gangs/gang.h"

namespace berth::k8shim {

// Groups pods into gangs, has their dialects describe them, and keeps what the core says of them. The work for one pod
// does not grow with its gang, except when the whole gang begins or ceases to be held back. Not thread-safe; what it is
// given must outlive its use.
class Gangs {
 public:
  // Keeps the core in step.
  class Listener {
   public:
    virtual ~Listener() = default;
    // The gang has a new `spec`, or none any more.
    virtual void OnSpecChanged(const Gang& gang) = 0;
    // SeatOf or ObstacleOf may have changed.
    virtual void OnMemberStale(const PodPtr& pod) = 0;
  };

  Gangs(const Cache& cache, Listener& listener) : cache_(cache), listener_(listener) {}

  // Call before the first pod.
  void AddDialect(const Dialect& dialect) { dialects_.push_back(&dialect); }
  void AddObserver(GangObserver& observer) { observers_.push_back(&observer); }

  // Follows the cache. The listener is not told that this pod itself is stale.
  void OnPodChanged(const PodPtr& before, const PodPtr& after);
  // Asks again for the role of a pod in the cache.
  void Reassign(const PodPtr& pod);
  // The same for all members at once, which must stay in the gang. Like all that follow, it ignores an unknown gang.
  void Regroup(const std::string& id);
  // Asks again for a description.
  void Review(const std::string& id);
  // What recovery or finished pods show. Counts only grow.
  void NoteProgress(const std::string& id, const std::string& group, uint32_t finished, uint32_t timed_out);
  void NoteDriverEnded(const std::string& id);
  // A gang that is held back before any member was bound is to wait for room anew.
  void ForgetStart(const std::string& id);

  // From the core.
  void OnStatus(const std::string& id, GangStatus status);
  void OnPlacement(const std::string& id, int64_t start_time);
  void OnRejected(const std::string& id, const std::string& reason);
  void OnStreamClosed();

  // Null if there is none. Valid until the next change.
  [[nodiscard]] const Gang* Find(absl::string_view id) const;
  [[nodiscard]] const Gang* GangOf(const Pod& pod) const;
  // What the core is told of the pod's part in a gang, or null.
  [[nodiscard]] std::shared_ptr<const Seat> SeatOf(const Pod& pod) const;
  // Why a waiting pod must not be offered to the core, or null.
  [[nodiscard]] std::shared_ptr<const Condition> ObstacleOf(const Pod& pod) const;
  // The earlier decisions with which the gang is declared to a stream.
  [[nodiscard]] GangStatus Recall(const Gang& gang) const;
  [[nodiscard]] const absl::node_hash_map<std::string, Gang>& all() const { return gangs_; }

  static std::string IdOf(const Dialect& dialect, absl::string_view space, absl::string_view name);

 private:
  struct Member {
    PodPtr pod;
    Gang* gang = nullptr;
    std::string group;
  };

  void Move(const std::string& uid, const PodPtr& pod);
  // Makes a new gang of its waiting members, without those that are terminating.
  void StartAfresh(Gang& gang, absl::string_view except);
  // Null if the pod is in no gang.
  Gang* Join(const PodPtr& pod, const std::shared_ptr<const Seat>& former_seat);
  // Describes the gang anew, or removes it, and tells everybody. `except` is a UID.
  void Settle(Gang& gang, absl::string_view except = "");
  [[nodiscard]] absl::StatusOr<GangSpec> Describe(const Gang& gang) const;
  // The core no longer has the gang.
  void DropRoom(Gang& gang);
  void SetStatus(Gang& gang, GangStatus status);
  Gang* FindMutable(absl::string_view id);

  const Cache& cache_;
  Listener& listener_;
  std::vector<const Dialect*> dialects_;
  std::vector<GangObserver*> observers_;
  absl::node_hash_map<std::string, Gang> gangs_;
  absl::flat_hash_map<std::string, Member> members_;  // By UID.
  absl::flat_hash_set<std::string> left_behind_;
};

}  // namespace berth::k8shim
