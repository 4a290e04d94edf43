#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "k8shim/cache/applications.h"
#include "k8shim/cache/cache.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"

namespace berth {
class UpdateWriter;
}  // namespace berth

namespace berth::k8shim {

// What one stream has told the core about applications. Not thread-safe; what it is given must outlive it.
class ApplicationFeed {
 public:
  // How long an application outlasts its last pod. The core completes it in half that time.
  static constexpr absl::Duration kLinger = absl::Seconds(60);

  ApplicationFeed(UpdateWriter& writer, const Cache& cache, const Applications& applications, Timers& timers)
      : writer_(writer), cache_(cache), applications_(applications), timers_(timers) {}

  // Count the pods and gangs that the core knows. Join declares the application if need be.
  void Join(const std::string& id);
  void Leave(const std::string& id);
  // Keeps the application of a pod that is yet to be made declared until Release. That pod speaks for it while no real
  // one does. Calling it again replaces the pod, and refreshes.
  void Hold(const PodPtr& future_pod);
  void Release(const std::string& id);
  // Call when its pods or its namespace have changed. Sends it again if that matters.
  void Refresh(const std::string& id);
  // For an application whose pods ask for no queue. It holds until its last Leave; a Join must precede or follow.
  void SetDefaultQueue(const std::string& id, const std::string& queue);
  // The core has placed one of its pods, in the name of `user`. Returns the groups that went with that user.
  std::vector<std::string> NotePlacement(const std::string& id, const std::string& user);

 private:
  struct Told {
    size_t pods = 0;
    PodPtr speaker;  // As last seen.
    PodPtr future_pod;
    std::shared_ptr<const Membership> membership;
    // What `membership` replaced, which the core keeps if it had placed a pod by then.
    std::shared_ptr<const Membership> earlier;
    std::shared_ptr<const QueueHints> hints;
    std::string default_queue;
    int64_t create_time = 0;
    uint64_t idle_spell = 0;  // Not zero while it has no pod.
    bool placed = false;
  };

  void Tell(const std::string& id, Told& told, bool requeued = false);

  UpdateWriter& writer_;
  const Cache& cache_;
  const Applications& applications_;
  Timers& timers_;
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>(true);
  absl::flat_hash_map<std::string, Told> told_;
  uint64_t last_idle_spell_ = 0;
  WarningLimit warnings_;
};

}  // namespace berth::k8shim
