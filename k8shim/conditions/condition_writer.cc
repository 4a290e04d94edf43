#include "k8shim/conditions/condition_writer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "common/logging.h"
#include "k8shim/client/api_time.h"
#include "k8shim/conditions/cause.h"

namespace berth::k8shim {
namespace {

constexpr int kMaxInFlight = 8;
constexpr absl::Duration kYieldFor = absl::Milliseconds(100);
constexpr absl::Duration kFirstRetry = absl::Milliseconds(250);
constexpr absl::Duration kLongestRetry = absl::Seconds(30);

ApiRequest PatchRequest(const Pod& pod, const Condition& condition, absl::Time now) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject();
  json.Key("uid").String(pod.uid).Key("resourceVersion").String(pod.resource_version);
  json.Key("annotations").BeginObject().Key(kCauseAnnotation).String(absl::StrCat(absl::Hex(FingerprintOf(condition))));
  json.EndObject().EndObject();
  json.Key("status").BeginObject().Key("conditions").BeginArray().BeginObject();
  json.Key("type").String("PodScheduled").Key("status").String("False");
  json.Key("reason").String(condition.reason).Key("message").String(condition.message);
  if (pod.condition == nullptr) {
    json.Key("lastTransitionTime").String(ApiTime(now));
  }
  json.EndObject().EndArray().EndObject().EndObject();
  return {.verb = Verb::kStrategicMergePatch,
          .path = ApiPath({"api", "v1", "namespaces", pod.space, "pods", pod.name, "status"}),
          .body = json.Take()};
}

}  // namespace

ConditionWriter::ConditionWriter(const Cache& cache, ApiClient& api, Timers& timers, int writes_per_second,
                                 std::function<bool()> must_yield)
    : cache_(cache), api_(api), timers_(timers), rate_(writes_per_second), must_yield_(std::move(must_yield)) {}

void ConditionWriter::Want(const std::string& uid, std::shared_ptr<const Condition> condition) {
  entries_[uid].wanted = std::move(condition);
  Advance(uid);
}

void ConditionWriter::Withdraw(const std::string& uid) {
  if (entries_.contains(uid)) Want(uid, nullptr);
}

ConditionWriter::Entry* ConditionWriter::Find(const Turn& turn) {
  const auto entry = entries_.find(turn.uid);
  return entry == entries_.end() || entry->second.turn != turn.number ? nullptr : &entry->second;
}

bool ConditionWriter::NeedsWrite(const std::string& uid, const Entry& entry) {
  const PodPtr pod = cache_.FindPod(uid);
  if (pod != nullptr && !pod->bound()) {
    if (!entry.replaced_version.empty() && pod->resource_version == entry.replaced_version) return false;
    if (entry.wanted != nullptr && (pod->condition == nullptr || !pod->condition->HasCauseOf(*entry.wanted)))
      return true;
  }
  entries_.erase(uid);
  return false;
}

void ConditionWriter::Advance(const std::string& uid) {
  const auto entry = entries_.find(uid);
  if (entry == entries_.end() || entry->second.turn != 0 || !NeedsWrite(uid, entry->second)) return;
  entry->second.turn = ++last_turn_;
  queue_.push_back({uid, last_turn_});
  // Turns of pods that are gone must not pile up while bindings keep the writer waiting.
  if (queue_.size() > 2 * entries_.size())
    std::erase_if(queue_, [this](const Turn& it) { return Find(it) == nullptr; });
  SchedulePump(absl::ZeroDuration());
}

void ConditionWriter::SchedulePump(absl::Duration delay) {
  if (std::exchange(pump_scheduled_, true)) return;
  timers_.After(delay, [this] {
    pump_scheduled_ = false;
    Pump();
  });
}

void ConditionWriter::Pump() {
  while (!queue_.empty() && in_flight_ < kMaxInFlight) {
    const absl::Duration now = timers_.Now();
    throttled_ = rate_.Delay(now) > absl::ZeroDuration();
    if (must_yield_() || throttled_) {
      SchedulePump(std::max(kYieldFor, rate_.Delay(now)));
      return;
    }
    const Turn turn = std::move(queue_.front());
    queue_.pop_front();
    Entry* entry = Find(turn);
    if (entry == nullptr) continue;
    entry->turn = 0;
    if (!NeedsWrite(turn.uid, *entry)) continue;
    entry->turn = turn.number;
    rate_.Spend(now);
    Write(turn, *entry);
  }
}

void ConditionWriter::Write(const Turn& turn, const Entry& entry) {
  const PodPtr pod = cache_.FindPod(turn.uid);
  ++in_flight_;
  api_.Send(PatchRequest(*pod, *entry.wanted, timers_.WallTime()),
            [this, turn, written = entry.wanted, version = pod->resource_version](const ApiResult& result) {
              --in_flight_;
              if (result.ok()) ++written_;
              if (Entry* current = Find(turn); current != nullptr && result.ok()) {
                const bool fulfilled = current->wanted != nullptr && current->wanted->HasCauseOf(*written);
                *current = {.wanted = fulfilled ? nullptr : current->wanted, .replaced_version = version};
                Advance(turn.uid);
              } else if (current != nullptr) {
                RetryLater(turn, *current, result);
              }
              Pump();
            });
}

void ConditionWriter::RetryLater(const Turn& turn, Entry& entry, const ApiResult& result) {
  const bool pod_has_changed = result.code == http::kNotFound || result.code == http::kConflict;
  if (!pod_has_changed) {
    Log(warnings_.LevelAt(timers_.Now()), "cannot tell pods why they wait, trying again: %s", result.ToString());
  }
  if (!entry.backoff) entry.backoff.emplace(kFirstRetry, kLongestRetry);
  timers_.After(entry.backoff->Next(result.retry_after), [this, turn] {
    Entry* current = Find(turn);
    if (current == nullptr) return;
    current->turn = 0;
    Advance(turn.uid);
  });
}

}  // namespace berth::k8shim
