#include "k8shim/spark/demands.h"

#include "k8shim/spark/members.h"

namespace berth::k8shim::spark {

Demands::Demands(const Context& context)
    : context_(context),
      store_(context, {.path = kDemandsPath,
                       .task = "write a Demand",
                       .read = ReadDemand,
                       .compose = std::bind_front(&Demands::Compose, this),
                       .on_available = [this] { TouchWaiting(); }}) {}

void Demands::OnRefused(const Pod& pod, const Condition& why) {
  if (why.reason != kReasonUnschedulable) {
    short_of_nodes_.erase(pod.uid);
  } else if (short_of_nodes_.insert(pod.uid).second) {
    Touch(pod);
  }
}

const Demand* Demands::Of(const Pod& pod) const {
  const Demand* demand = store_.Find(pod.space, DemandName(pod));
  return demand != nullptr && demand->metadata.owner_uid == pod.uid ? demand : nullptr;
}

void Demands::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  if (before == nullptr || before->bound() || (after != nullptr && !after->bound())) return;
  short_of_nodes_.erase(before->uid);
  if (Of(*before) != nullptr) Touch(*before);
}

void Demands::OnStatus(const Gang& gang, const GangStatus& before) {
  const PodPtr driver = DriverOf(&gang);
  if (driver != nullptr && gang.status.needs_nodes && !before.needs_nodes) Touch(*driver);
}

void Demands::TouchWaiting() {
  for (const auto& [id, gang] : context_.gangs.all()) {
    if (DriverOf(&gang) == nullptr) continue;
    for (const PodPtr& pod : gang.members) {
      if (!pod->bound()) Touch(*pod);
    }
  }
}

std::optional<DemandSpec> Demands::Needs(const Pod& pod) const {
  const Gang* gang = context_.gangs.GangOf(pod);
  const PodPtr driver = DriverOf(gang);
  if (driver == nullptr) return std::nullopt;
  const Install& install = context_.install;
  const absl::StatusOr<Job> job = ReadJob(*driver->gang_annotations);
  DemandSpec spec{
      .app_id = gang->name, .instance_group = InstanceGroupOf(*driver, install), .single_zone = install.single_zone()};
  if (!job.ok() || spec.instance_group.empty()) return std::nullopt;
  const bool is_driver = pod.uid == driver->uid;
  const bool started = gang->status.start_time != 0;
  if (started ? !short_of_nodes_.contains(pod.uid) : !is_driver || !gang->status.needs_nodes) return std::nullopt;
  spec.units.push_back({1, is_driver ? job->driver : job->executor, pod.name});
  if (!started && job->min_executors > 0) spec.units.push_back({job->min_executors, job->executor});
  if (started && install.single_zone() && install.executors_in_same_zone) spec.zone = gang->status.domain;
  return spec;
}

std::optional<ApiRequest> Demands::Compose(const std::string& space, const std::string& name,
                                           const Demand* stored) const {
  const PodPtr pod = context_.cache.FindPodByName(space, name.substr(kDemandPrefix.size()));
  const bool waits = pod != nullptr && !pod->bound();
  if (stored == nullptr) {
    const std::optional<DemandSpec> spec = waits ? Needs(*pod) : std::nullopt;
    return spec ? std::optional(CreateDemand(*pod, *spec)) : std::nullopt;
  }
  if ((waits && pod->uid == stored->metadata.owner_uid) || !store_.MayDelete(stored)) return std::nullopt;
  return DeleteDemand(stored->metadata);
}

}  // namespace berth::k8shim::spark
