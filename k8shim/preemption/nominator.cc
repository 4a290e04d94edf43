#include "k8shim/preemption/nominator.h"

#include <utility>

#include "common/logging.h"
#include "k8shim/preemption/requests.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kFirstRetry = absl::Milliseconds(200);
constexpr absl::Duration kLongestRetry = absl::Seconds(10);

}  // namespace

Nominator::Nominator(const Cache& cache, Lane& lane, Timers& timers, std::function<void(const std::string&)> on_stored)
    : cache_(cache), lane_(lane), timers_(timers), on_stored_(std::move(on_stored)) {}

void Nominator::Want(const Pod& pod, const std::string& node) {
  if (!entries_.contains(pod.uid) && node == pod.nominated_node) return;
  Entry& entry = entries_.try_emplace(pod.uid, Entry{.stored = pod.nominated_node}).first->second;
  entry.wanted = node;
  entry.suspended = false;
  if (entry.stored != node && !std::exchange(entry.under_way, true)) Queue(pod.uid);
}

void Nominator::Suspend(absl::string_view uid) {
  if (const auto entry = entries_.find(uid); entry != entries_.end()) entry->second.suspended = true;
}

const std::string& Nominator::NodeOf(const Pod& pod) const {
  const auto entry = entries_.find(pod.uid);
  return entry == entries_.end() ? pod.nominated_node : entry->second.wanted;
}

bool Nominator::IsStored(absl::string_view uid) const {
  const auto entry = entries_.find(uid);
  return entry == entries_.end() || entry->second.stored == entry->second.wanted;
}

void Nominator::Queue(const std::string& uid) {
  lane_.Await([this, uid] { Write(uid); });
}

void Nominator::Write(const std::string& uid) {
  const auto found = entries_.find(uid);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  if (entry.suspended || entry.stored == entry.wanted) {
    entry.under_way = false;
    return;
  }
  entry.stored.reset();
  lane_.Send(NominationRequest(*cache_.FindPod(uid), entry.wanted),
             [this, uid, node = entry.wanted](const ApiResult& result) { OnResult(uid, node, result); });
}

void Nominator::OnResult(const std::string& uid, const std::string& node, const ApiResult& result) {
  const auto found = entries_.find(uid);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  if (result.ok()) {
    entry.stored = node;
    entry.backoff.reset();
    entry.under_way = node != entry.wanted;
    if (entry.under_way) {
      Queue(uid);
    } else {
      on_stored_(uid);
    }
    return;
  }
  if (result.code != http::kNotFound) {
    Log(warnings_.LevelAt(timers_.Now()), "cannot store a preemptor's node, trying again: %s", result.ToString());
  }
  if (!entry.backoff) entry.backoff.emplace(kFirstRetry, kLongestRetry);
  timers_.After(entry.backoff->Next(result.retry_after), [this, uid] { Queue(uid); });
}

}  // namespace berth::k8shim
