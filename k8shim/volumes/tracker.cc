#include "k8shim/volumes/tracker.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/translate/condition.h"
#include "k8shim/translate/mobility.h"
#include "k8shim/volumes/needs.h"

namespace berth::k8shim {
namespace {

// However many pods wait for volumes, going over them takes at most a fifth of the time.
constexpr int kRestPerWork = 4;

}  // namespace

VolumeTracker::VolumeTracker(Cache& cache, Timers& timers, Listener listener)
    : cache_(cache),
      timers_(timers),
      listener_(std::move(listener)),
      storage_(std::bind_front(&VolumeTracker::OnChange, this)) {}

VolumeTracker::Waiting VolumeTracker::AsWaiting(const PodPtr& pod) {
  if (pod->claims.empty()) return {.pod = pod};
  Topics topics;
  Needs needs = FindNeeds(storage_, cache_, *pod, topics);
  if (needs.obstacle.empty()) return {.pod = Extend(pod, std::move(needs.requirements), std::move(topics))};
  pods_.Set(pod->uid, std::move(topics));
  return {.obstacle = MakeCondition(kReasonWaiting, absl::StrCat("The ", needs.obstacle, "."))};
}

PodPtr VolumeTracker::AsPlaced(const PodPtr& pod) {
  if (pod->claims.empty()) return pod;
  // A workload's rules travel in its ensemble.
  if (!cache_.IsMobile(*pod) || pod->copy != nullptr) return Extend(pod, {}, {});
  Topics topics;
  Needs needs = FindNeeds(storage_, cache_, *pod, topics);
  PodPtr with_needs = Extend(pod, std::move(needs.requirements), topics);
  if (needs.obstacle.empty() && AreWithinLimits(with_needs->shape->constraints)) return with_needs;
  // Nothing shows that a replacement could start.
  Pod pinned = *pod;
  pinned.mobility = nullptr;
  return Extend(cache_.Share(std::move(pinned)), {}, std::move(topics));
}

NodeTokens VolumeTracker::TokensOf(const std::string& node) {
  Topics topics;
  NodeTokens tokens = FindNodeTokens(storage_, node, topics);
  nodes_.Set(node, std::move(topics));
  return tokens;
}

void VolumeTracker::OnNodeChanged(const std::string& name, bool gone) {
  if (gone) nodes_.Set(name, {});
  OnChange({About::kNodes, ""});
}

PodPtr VolumeTracker::Extend(const PodPtr& pod, std::vector<NodeRequirement> requirements, Topics topics) {
  const std::vector<Token> tokens = FindClaimTokens(storage_, *pod, topics);
  pods_.Set(pod->uid, std::move(topics));
  if (tokens.empty() && requirements.empty()) return pod;
  Shape shape = *pod->shape;
  shape.constraints.node_requirements = std::move(requirements);
  shape.constraints.tokens.insert(shape.constraints.tokens.end(), tokens.begin(), tokens.end());
  Pod extended = *pod;
  extended.shape = std::make_shared<Shape>(std::move(shape));
  return cache_.Share(std::move(extended));
}

void VolumeTracker::OnChange(Topic topic) {
  if (topic.first != About::kNodeTokens && !pods_.HasReaders(topic) && !nodes_.HasReaders(topic)) return;
  if (topic.first != About::kSupply && topic.first != About::kNodes) {
    if (narrow_changes_.empty())
      timers_.After(absl::ZeroDuration(), [this] { Tell(std::exchange(narrow_changes_, {})); });
    narrow_changes_.insert(std::move(topic));
    return;
  }
  if (broad_changes_.empty()) {
    timers_.After(gather_for_, [this] {
      const absl::Duration start = timers_.Now();
      Tell(std::exchange(broad_changes_, {}));
      gather_for_ = std::max(kGatherFor, (timers_.Now() - start) * kRestPerWork);
    });
  }
  broad_changes_.insert(std::move(topic));
}

void VolumeTracker::Tell(const absl::flat_hash_set<Topic>& topics) {
  absl::flat_hash_set<std::string> names;
  absl::flat_hash_set<std::string> uids;
  for (const Topic& topic : topics) {
    if (topic.first == About::kNodeTokens) names.insert(topic.second);
    nodes_.AddReaders(topic, names);
    pods_.AddReaders(topic, uids);
  }
  for (const std::string& name : names) {
    if (const Node* node = cache_.FindNode(name)) listener_.on_node_stale(*node);
  }
  std::vector<PodPtr> pods;
  pods.reserve(uids.size());
  for (const std::string& uid : uids) {
    if (PodPtr pod = cache_.FindPod(uid)) {
      pods.push_back(std::move(pod));
    } else {
      on_future_pod_stale_(uid);
    }
  }
  SortBoundThenOldest(pods);
  for (const PodPtr& pod : pods) listener_.on_pod_stale(pod);
}

}  // namespace berth::k8shim
