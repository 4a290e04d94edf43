#include "k8shim/swm/pods.h"

#include <algorithm>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "k8shim/migration/fencing.h"
#include "k8shim/migration/names.h"
#include "k8shim/swm/names.h"

namespace berth::k8shim::swm {
namespace {

// Pods and nodes have a watch each, so news of a node's loss may come after that of its pod's.
constexpr absl::Duration kWatchSkew = absl::Seconds(1);

bool IsOwn(const Workload& workload, const OwnedPod& pod) { return pod.owner == workload.member->application->uid; }

bool IsCurrent(const Workload& workload, const OwnedPod& pod) {
  return IsOwn(workload, pod) && pod.revision == workload.blueprint().revision;
}

bool MustNotRunTwice(const Workload& workload) { return workload.blueprint().quality != Quality::kStateless; }

bool IsOutOfReach(const Cache& cache, const OwnedPod& pod) {
  return !pod.node.empty() && !migration::FindNodeTrouble(cache, pod.node).empty() &&
         !migration::IsOutOfService(cache, pod.node);
}

bool IsSaidToHaveStopped(const Workload& workload, const std::string& pod) {
  return absl::c_linear_search(workload.member->application->stopped_pods, pod);
}

Trouble MayStillRun(const std::string& name, const std::string& pod, const std::string& doubt) {
  return {"NotRunning", absl::StrCat("Pod ", name, " may still run, since ", doubt,
                                     ". If it does not, taint that node node.kubernetes.io/out-of-service, or "
                                     "annotate the Application with ",
                                     kStoppedPodsAnnotation, "=", pod, ".")};
}

void Remember(const OwnedPod& pod, absl::Time now, LastPod& last) {
  last.pod = pod.uid;
  last.node = pod.node;
  last.since = absl::FromUnixNanos(pod.create_time);
  last.unborn = false;
  last.last_seen = now;
  last.missed = absl::InfiniteFuture();
}

class Tender {
 public:
  Tender(const Scene& scene, const PodContext& context, Orders& orders)
      : scene_(scene), context_(context), orders_(orders) {
    for (const Channel& channel : scene.channels) {
      if (!channel.done() && !channel.usable) lacking_channels_.insert({channel.source, channel.target});
    }
  }

  [[nodiscard]] bool depends_on_time() const { return depends_on_time_; }

  void Tend(Workload& workload) {
    const bool fenced = IsFenced(workload);
    if (workload.moving) return;
    bool vacant = true;
    for (const OwnedPod* pod : workload.pods) {
      if (MustNotRunTwice(workload) && !pod->finished() && IsOutOfReach(context_.cache, *pod)) {
        AwaitWord(workload, *pod);
      } else {
        Clear(workload, *pod);
      }
      vacant &= IsHarmless(workload, *pod);
    }
    if (vacant && !fenced && !workload.done() && scene_.plan_is_fresh && workload.plan.startable &&
        !lacking_channels_.contains(&workload)) {
      Create(workload);
    } else if (workload.last->unborn && workload.pods.empty() && scene_.plan_is_fresh && !workload.plan.startable) {
      workload.last->pod.clear();
    }
  }

 private:
  // Whether its last pod may still run, although the API server no longer says so.
  bool IsFenced(Workload& workload) {
    LastPod& last = *workload.last;
    const auto may_run = [&](const OwnedPod* pod) { return pod->uid == last.pod && !pod->finished(); };
    if (last.pod.empty() || last.unborn || workload.active != nullptr || std::ranges::any_of(workload.pods, may_run)) {
      return false;
    }
    depends_on_time_ = true;
    last.missed = std::min(last.missed, scene_.now);
    const std::string doubt = migration::FindReasonToFence(context_.cache, last.node, last.last_seen, scene_.now);
    if (doubt.empty() || IsSaidToHaveStopped(workload, last.pod)) {
      if (scene_.now - last.missed >= kWatchSkew) last.pod.clear();
      return false;
    }
    if (!workload.moving) workload.trouble = MayStillRun(workload.blueprint().name, last.pod, doubt);
    return true;
  }

  // No kubelet would finish the pod's deletion.
  void AwaitWord(Workload& workload, const OwnedPod& pod) {
    if (IsSaidToHaveStopped(workload, pod.uid)) {
      orders_.ForceDelete(kPodKind, pod);
    } else {
      workload.trouble = MayStillRun(pod.name, pod.uid, migration::FindNodeTrouble(context_.cache, pod.node));
    }
  }

  // Deletes the pod if it is of no more use.
  void Clear(Workload& workload, const OwnedPod& pod) {
    if (pod.deleting || !IsOwn(workload, pod)) return;
    const bool current = IsCurrent(workload, pod);
    if (pod.phase == OwnedPod::Phase::kFailed && current && workload.active == nullptr) {
      if (!workload.trouble) {
        workload.trouble = {"PodFailed", absl::StrCat("Pod ", pod.name, " has failed, and will be made again.",
                                                      pod.trouble.empty() ? "" : " ", pod.trouble)};
      }
      if (IsRetryDue(pod, *workload.last)) orders_.Delete(kPodKind, pod);
    } else if (pod.finished() ? !workload.done() : pod.node.empty() && (!current || &pod != workload.active)) {
      orders_.Delete(kPodKind, pod);
    }
  }

  bool IsRetryDue(const OwnedPod& pod, LastPod& last) {
    if (last.failed_pod != pod.uid) {
      const bool soon = scene_.now - last.retry_time < 2 * kLongestRetry;
      last.failed_pod = pod.uid;
      last.retry_delay = soon ? std::min(2 * last.retry_delay, kLongestRetry) : kFirstRetry;
      last.retry_time = scene_.now + last.retry_delay;
    }
    depends_on_time_ |= scene_.now < last.retry_time;
    return scene_.now >= last.retry_time;
  }

  // Whether another pod may start beside it. Users wait for the plain name, so that is given up only if it must be.
  bool IsHarmless(Workload& workload, const OwnedPod& pod) {
    if (!pod.deleting || workload.active != nullptr) return false;
    if (!MustNotRunTwice(workload) && (IsOutOfReach(context_.cache, pod) || pod.name != workload.blueprint().name))
      return true;
    depends_on_time_ = true;
    if (!workload.trouble) {
      workload.trouble = {"NotRunning", absl::StrCat("Pod ", pod.name, " is terminating, and must be gone first.")};
    }
    return false;
  }

  void Create(Workload& workload) {
    migration::Blueprint blueprint = workload.blueprint();
    const OwnedPod* namesake = context_.pods.Find(blueprint.space, blueprint.name);
    if (namesake != nullptr && absl::c_linear_search(workload.pods, namesake)) {
      blueprint.name = migration::WithSuffix(blueprint.name, namesake->uid);
    } else if (namesake != nullptr || IsTakenByStranger(blueprint)) {
      depends_on_time_ = true;
      workload.trouble = {"NotRunning", absl::StrCat("The name ", blueprint.name, " is taken by another pod.")};
      return;
    }
    if (MustNotRunTwice(workload) && !IsAnnounced(workload)) return;
    std::string key = OrderKey(kPodKind, blueprint.space, blueprint.name);
    if (const std::string problem = context_.find_outcome(key).problem; !problem.empty()) {
      workload.trouble = {"NotRunning", absl::StrCat("Pod ", blueprint.name, " cannot be created: ", problem)};
    }
    orders_.Add({.key = std::move(key), .request = migration::CreatePodRequest(blueprint)});
  }

  // The cache has a watch of its own, which may still or already show the workload's pod.
  [[nodiscard]] bool IsTakenByStranger(const migration::Blueprint& blueprint) const {
    const PodPtr pod = context_.cache.FindPodByName(blueprint.space, blueprint.name);
    return pod != nullptr && pod->copy == nullptr;
  }

  // The node is stored before the pod exists, so that a shim which dies at any moment leaves its successor a trace.
  bool IsAnnounced(const Workload& workload) const {
    LastPod& last = *workload.last;
    if (!last.unborn || last.pod.empty() || last.node != workload.plan.node) {
      last.pod = workload.blueprint().name;
      last.node = workload.plan.node;
      last.since = scene_.now;
      last.unborn = true;
    }
    if (context_.stored == nullptr) return true;
    const auto stored = context_.stored->find(workload.blueprint().workload);
    return stored != context_.stored->end() && stored->second.pod == last.pod && stored->second.node == last.node;
  }

  const Scene& scene_;
  const PodContext& context_;
  Orders& orders_;
  std::set<const Workload*> lacking_channels_;
  bool depends_on_time_ = false;
};

}  // namespace

void ObservePods(Workload& workload, const Cache& cache, absl::Time now) {
  LastPod& last = *workload.last;
  const std::string run = Digest(workload.member->application->uid + workload.blueprint().revision);
  if (last.succeeded != run) last.succeeded.clear();
  const OwnedPod* placed = nullptr;
  bool succeeded = false;
  for (const OwnedPod* pod : workload.pods) {
    if (!pod->node.empty() && !pod->finished() && (placed == nullptr || pod->uid == last.pod)) placed = pod;
    if (pod->deleting || !pod->serves || !IsOwn(workload, *pod)) continue;
    succeeded |= pod->phase == OwnedPod::Phase::kSucceeded && IsCurrent(workload, *pod);
    if (!pod->finished() && (workload.active == nullptr || (workload.active->node.empty() && !pod->node.empty()))) {
      workload.active = pod;
    }
  }
  if (succeeded && workload.active == nullptr) last.succeeded = run;
  if (workload.active != nullptr && !workload.active->node.empty()) placed = workload.active;
  if (workload.done() || !MustNotRunTwice(workload)) {
    last.pod.clear();
  } else if (placed != nullptr) {
    Remember(*placed, now, last);
    // Stopping it would let no other pod start, and would be for nothing if the node comes back.
    workload.stranded = workload.blueprint().quality == Quality::kStateful && !workload.moving &&
                        cache.FindNode(placed->node) != nullptr && IsOutOfReach(cache, *placed);
  }
}

bool TendPods(Scene& scene, const PodContext& context, Orders& orders) {
  Tender tender(scene, context, orders);
  for (Workload& workload : scene.workloads) tender.Tend(workload);
  return tender.depends_on_time();
}

}  // namespace berth::k8shim::swm
