#include "k8shim/gangs/placeholders.h"

#include <functional>

#include "k8shim/gangs/stand_in_pod.h"
#include "k8shim/translate/placeholder.h"

namespace berth::k8shim {
namespace {}  // namespace

Placeholders::Placeholders(const Cache& cache, Gangs& gangs, TaskGroupDialect& dialect, Lane& lane, Timers& timers)
    : cache_(cache),
      gangs_(gangs),
      dialect_(dialect),
      writer_(lane, timers, "delete a placeholder pod of YuniKorn's", std::bind_front(&Placeholders::Compose, this)) {}

void Placeholders::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const bool was = before != nullptr && IsPlaceholder(*before);
  if (was) {
    Left& left = left_[before->membership->application];
    (before->bound() ? left.bound : left.unbound).erase(before->uid);
  }
  if (after != nullptr && IsPlaceholder(*after)) Add(*after);
  if (was) Review(before->membership->application);
}

void Placeholders::OnStatus(const Gang& gang, const GangStatus& /*before*/) {
  const auto left = left_.find(gang.application);
  if (left == left_.end() || !gang.heard || !heard_.insert(gang.application).second) return;
  for (const std::string& uid : left->second.bound) writer_.Touch(uid);
}

void Placeholders::Add(const Pod& pod) {
  const std::string& application = pod.membership->application;
  Left& left = left_[application];
  (pod.bound() ? left.bound : left.unbound).insert(pod.uid);
  writer_.Touch(pod.uid);
  if (pod.bound() || !dialect_.SetPartlyPlaced(application, true)) return;
  for (const std::string& uid : left.bound) {
    if (const PodPtr other = cache_.FindPod(uid)) gangs_.Reassign(other);
    writer_.Touch(uid);
  }
}

void Placeholders::Review(const std::string& application) {
  const Left& left = left_.at(application);
  if (!left.bound.empty()) return;
  if (left.unbound.empty()) {
    dialect_.SetPartlyPlaced(application, false);
    heard_.erase(application);
    left_.erase(application);
    return;
  }
  for (const std::string& uid : left.unbound) writer_.Touch(uid);
}

std::optional<KeyedWriter::Write> Placeholders::Compose(const std::string& uid) const {
  const PodPtr pod = cache_.FindPod(uid);
  if (pod == nullptr || !IsPlaceholder(*pod) || pod->end_time != 0) return std::nullopt;
  // The unbound ones go last, so that a restart does not take the rest for a whole gang.
  if (!pod->bound() && !left_.at(pod->membership->application).bound.empty()) return std::nullopt;
  // A member leaves a slot only if the core knows its gang.
  if (const Gang* gang = gangs_.GangOf(*pod); gang != nullptr && gang->spec != nullptr && !gang->heard) {
    return std::nullopt;
  }
  return KeyedWriter::Write{DeleteStandInRequest(pod->space, pod->name, uid), [](const ApiResult& result) {
                              return result.ok() || result.code == http::kNotFound || result.code == http::kConflict;
                            }};
}

}  // namespace berth::k8shim
