#include "k8shim/feed/application_feed.h"

#include <tuple>
#include <utility>

#include "common/logging.h"
#include "k8shim/translate/protocol.h"
#include "shimlib/update_writer.h"

namespace berth::k8shim {
namespace {

auto Claim(const Membership& membership) {
  return std::tie(membership.queue, membership.user, membership.groups, membership.recorded);
}

bool IsOf(const std::shared_ptr<const Membership>& membership, const std::string& user) {
  return membership != nullptr && (membership->user.empty() ? user == "nobody" : user == membership->user);
}

}  // namespace

void ApplicationFeed::Join(const std::string& id) {
  Told& told = told_[id];
  if (told.pods++ > 0) return;
  told.idle_spell = 0;
  Tell(id, told);
}

void ApplicationFeed::Leave(const std::string& id) {
  Told& told = told_.at(id);
  if (--told.pods > 0) return;
  told = {.idle_spell = ++last_idle_spell_};
  timers_.After(kLinger, [this, alive = std::weak_ptr(alive_), id, spell = told.idle_spell] {
    if (alive.expired()) return;
    const auto idle = told_.find(id);
    if (idle == told_.end() || idle->second.idle_spell != spell) return;
    writer_.RemoveApplication(id);
    told_.erase(idle);
  });
}

void ApplicationFeed::Hold(const PodPtr& future_pod) {
  const std::string& id = future_pod->membership->application;
  if (std::exchange(told_[id].future_pod, future_pod) == nullptr) Join(id);
  Refresh(id);
}

void ApplicationFeed::Release(const std::string& id) {
  told_.at(id).future_pod = nullptr;
  Leave(id);
}

void ApplicationFeed::Refresh(const std::string& id) {
  if (const auto told = told_.find(id); told != told_.end() && told->second.pods > 0) Tell(id, told->second);
}

void ApplicationFeed::SetDefaultQueue(const std::string& id, const std::string& queue) {
  Told& told = told_[id];
  if (std::exchange(told.default_queue, queue) != queue && told.pods > 0) Tell(id, told, /*requeued=*/true);
}

std::vector<std::string> ApplicationFeed::NotePlacement(const std::string& id, const std::string& user) {
  const auto entry = told_.find(id);
  if (entry == told_.end()) return {};
  Told& told = entry->second;
  if (!IsOf(told.membership, user) && IsOf(told.earlier, user)) told.membership = told.earlier;
  told.placed = told.pods > 0;
  return IsOf(told.membership, user) ? told.membership->groups : std::vector<std::string>();
}

void ApplicationFeed::Tell(const std::string& id, Told& told, bool requeued) {
  const Applications::Application* application = applications_.Find(id);
  const PodPtr& speaker = application != nullptr ? application->speaker() : told.future_pod;
  if (speaker == nullptr) return;
  const int64_t create_time = application != nullptr ? application->create_time : speaker->create_time;
  const PodPtr former = std::exchange(told.speaker, speaker);
  const Namespace* space = cache_.FindNamespace(speaker->space);
  const std::shared_ptr<const QueueHints> hints = space == nullptr ? told.hints : space->hints;

  // Once a pod has been placed, only an edit counts, and not that another pod has come to speak.
  const bool edited = former != nullptr && former->uid == speaker->uid && !speaker->membership->recorded &&
                      former->membership != speaker->membership;
  const bool reclaimed =
      former != nullptr && (!told.placed || edited) && Claim(*told.membership) != Claim(*speaker->membership);
  if (former == nullptr || reclaimed) {
    told.earlier = std::exchange(told.membership, speaker->membership);
    if (const std::string& warning = told.membership->warning; !warning.empty()) {
      Log(warnings_.LevelAt(timers_.Now()), "pod %s/%s: %s", speaker->space, speaker->name, warning);
    }
  } else if (!requeued && told.hints == hints && told.create_time == create_time) {
    return;
  }
  // It must not overtake a release: the core moves an application only while it holds no room.
  if (reclaimed || requeued) writer_.Flush();
  told.hints = hints;
  told.create_time = create_time;
  v1::Application message = ToApplication(*told.membership, speaker->space, told.create_time, hints.get());
  if (message.queue().empty()) message.set_queue(told.default_queue);
  writer_.Add(std::move(message));
}

}  // namespace berth::k8shim
