#include "k8shim/cache/applications.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace berth::k8shim {
namespace {

const std::string& OriginatorNamedBy(const Pod& speaker) {
  return speaker.membership->originator.empty() ? speaker.name : speaker.membership->originator;
}

}  // namespace

bool Applications::SpeaksFirst::operator()(const PodPtr& left, const PodPtr& right) const {
  if (left->membership->recorded != right->membership->recorded) return left->membership->recorded;
  return std::tie(left->create_time, left->name) < std::tie(right->create_time, right->name);
}

const std::string& Applications::Application::originator() const { return OriginatorNamedBy(*speaker()); }

void Applications::OnPodChanged(const PodPtr& before, const PodPtr& after, std::vector<PodPtr>& changed) {
  const Membership* from = before == nullptr ? nullptr : before->membership.get();
  const Membership* to = after == nullptr ? nullptr : after->membership.get();
  if (from != nullptr && to != nullptr && from->application == to->application) {
    Replace(to->application, before, after, changed);
    return;
  }
  if (from != nullptr) Replace(from->application, before, nullptr, changed);
  if (to != nullptr) Replace(to->application, nullptr, after, changed);
}

const Applications::Application* Applications::Find(const std::string& id) const {
  const auto application = applications_.find(id);
  return application == applications_.end() ? nullptr : &application->second;
}

std::vector<PodPtr> Applications::PodsIn(const std::string& space) const {
  std::vector<PodPtr> pods;
  const std::string prefix = space + "/";
  for (auto it = applications_.lower_bound(prefix); it != applications_.end() && it->first.starts_with(prefix); ++it) {
    pods.insert(pods.end(), it->second.pods.begin(), it->second.pods.end());
  }
  return pods;
}

void Applications::Replace(const std::string& id, const PodPtr& leaving, const PodPtr& joining,
                           std::vector<PodPtr>& changed) {
  const auto [entry, added] = applications_.try_emplace(id);
  Application& application = entry->second;
  const PodPtr former_speaker = added ? nullptr : application.speaker();
  if (leaving != nullptr) application.pods.erase(leaving);
  if (joining != nullptr) {
    application.pods.insert(joining);
    application.create_time = added ? joining->create_time : std::min(application.create_time, joining->create_time);
  }
  if (application.pods.empty()) {
    applications_.erase(entry);
  } else if (!added && OriginatorNamedBy(*former_speaker) != application.originator()) {
    for (const std::string* name : {&OriginatorNamedBy(*former_speaker), &application.originator()}) {
      if (PodPtr pod = cache_.FindPodByName(former_speaker->space, *name)) changed.push_back(std::move(pod));
    }
  }
}

}  // namespace berth::k8shim
