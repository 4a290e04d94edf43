#include "k8shim/swm/sweep.h"

#include <utility>

namespace berth::k8shim::swm {

void Sweep(const Tables& tables, const std::string& space, const std::map<std::string, Scene>& scenes,
           const std::set<std::string>& claimed, Orders& orders) {
  // The empty UID stands for objects that no Application owns.
  std::set<std::string> spared_owners = {""};
  std::set<std::pair<std::string, std::string>> workloads;
  for (const Application* application : tables.applications.In(space)) {
    if (application->orphaning) spared_owners.insert(application->uid);
  }
  for (const auto& [id, scene] : scenes) {
    for (const Member& member : scene.members) {
      if (member.specs->accepted == nullptr) spared_owners.insert(member.application->uid);
    }
    for (const Workload& it : scene.workloads) workloads.emplace(it.member->application->uid, it.blueprint().workload);
  }
  const auto is_ours = [&](const Object& it) { return !it.ensemble.empty() && !spared_owners.contains(it.owner); };
  for (const OwnedPod* pod : tables.pods.In(space)) {
    if (is_ours(*pod) && !workloads.contains({pod->owner, pod->workload})) orders.Delete(kPodKind, *pod);
  }
  for (const auto& [kind, table] : {std::pair(kServiceKind, &tables.services), {kChannelKind, &tables.channels}}) {
    for (const Object* object : table->In(space)) {
      if (is_ours(*object) && !claimed.contains(OrderKey(kind, space, object->name))) orders.Delete(kind, *object);
    }
  }
  for (const Object* plan : tables.plans.In(space)) {
    if (!plan->ensemble.empty() && !claimed.contains(OrderKey(kPlanKind, space, plan->name))) {
      orders.Delete(kPlanKind, *plan);
    }
  }
}

}  // namespace berth::k8shim::swm
