#include "k8shim/migration/jobs.h"

#include <utility>

#include "k8shim/client/api_message.h"
#include "k8shim/translate/mobility.h"
#include "k8shim/translate/schemas.h"
#include "k8shim/volumes/read.h"

namespace berth::k8shim::migration {
namespace {

// Finding the pods takes a pass over all of them.
constexpr absl::Duration kGatherFor = absl::Milliseconds(250);

}  // namespace

Subscription Jobs::Subscribe() {
  return {.path = ApiPath({"apis", "batch", "v1", "jobs"}),
          // A Job's failure policy cannot change, and the pods of one that is not known yet are merely not moved.
          .first_list_may_lag = true,
          .schema = JobSchema(),
          .set = std::bind_front(&Jobs::Set, this),
          .remove = std::bind_front(&Jobs::Remove, this)};
}

bool Jobs::Set(Json job) {
  if (!ToleratesEviction(job)) return false;
  const std::string uid = job["metadata"]["uid"].String();
  const std::string former = std::exchange(uids_[ReadId(job["metadata"])], uid);
  if (former != uid) Change(former, false);
  Change(uid, true);
  return true;
}

void Jobs::Remove(const std::string& key) {
  if (const auto job = uids_.extract(key)) Change(job.mapped(), false);
}

void Jobs::Change(const std::string& uid, bool tolerant) {
  if (!cache_.SetJobTolerant(uid, tolerant)) return;
  if (changed_.empty()) {
    timers_.After(kGatherFor, [this] {
      const auto changed = std::exchange(changed_, {});
      const auto is_stale = [&](const Pod& pod) {
        return pod.mobility != nullptr && pod.mobility->of_job && changed.contains(pod.mobility->owner);
      };
      for (const PodPtr& pod : cache_.PodsWhere(is_stale)) on_stale_(pod);
    });
  }
  changed_.insert(uid);
}

}  // namespace berth::k8shim::migration
