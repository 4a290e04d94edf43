#include "k8shim/binding/binder.h"

#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "common/utf8.h"
#include "k8shim/binding/recheck.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kFirstRetry = absl::Milliseconds(200);
constexpr absl::Duration kLongestRetry = absl::Seconds(5);
constexpr int kTriesBeforeStalled = 3;

std::string Describe(const ApiResult& result) { return RepairUtf8(result.ToString()); }

}  // namespace

Binder::Binder(const Cache& cache, ApiClient& api, Timers& timers, Listener& listener, int max_in_flight)
    : cache_(cache), api_(api), timers_(timers), listener_(listener), max_in_flight_(max_in_flight) {}

void Binder::Add(Placement placement) {
  const PodPtr pod = cache_.FindPod(placement.uid);
  Check(pod != nullptr && !pod->bound() && SentNode(pod->uid) == nullptr, "a placement is of a pod that waits");
  Forget(pod->uid);
  Binding& binding = bindings_[pod->uid];
  binding.placement = std::move(placement);
  binding.rank = {-int64_t{pod->priority}, ++last_serial_};
  binding.added = timers_.Now();
  queue_.emplace(binding.rank, &binding);
  SchedulePump();
}

void Binder::OnPodChanged(const Pod& pod) {
  const auto entry = bindings_.find(pod.uid);
  if (entry == bindings_.end() || entry->second.charged == nullptr) return;
  Binding& binding = entry->second;
  unseen_.Subtract(binding.placement.node, binding.charged->request);
  binding.charged = pod.shape;
  unseen_.Add(binding.placement.node, binding.charged->request);
}

void Binder::Forget(absl::string_view uid) {
  const auto entry = bindings_.find(uid);
  if (entry == bindings_.end()) return;
  const Binding& binding = entry->second;
  if (binding.charged != nullptr) unseen_.Subtract(binding.placement.node, binding.charged->request);
  queue_.erase(binding.rank);
  bindings_.erase(entry);
}

void Binder::ForgetUnsent() {
  for (auto next = queue_.begin(); next != queue_.end();) {
    const Binding& binding = *(next++)->second;
    if (binding.charged == nullptr) Forget(binding.placement.uid);
  }
}

void Binder::SetPaused(bool paused) {
  paused_ = paused;
  SchedulePump();
}

const std::string* Binder::SentNode(absl::string_view uid) const {
  const auto entry = bindings_.find(uid);
  return entry == bindings_.end() || entry->second.charged == nullptr ? nullptr : &entry->second.placement.node;
}

Binder::Binding* Binder::Find(const std::string& uid, Rank rank) {
  const auto entry = bindings_.find(uid);
  return entry == bindings_.end() || entry->second.rank != rank ? nullptr : &entry->second;
}

void Binder::SchedulePump() {
  if (std::exchange(pump_scheduled_, true)) return;
  timers_.After(absl::ZeroDuration(), [this] {
    pump_scheduled_ = false;
    Pump();
  });
}

void Binder::Pump() {
  while (!paused_ && in_flight_ < max_in_flight_ && !queue_.empty()) {
    Binding& binding = *queue_.extract(queue_.begin()).mapped();
    const PodPtr pod = cache_.FindPod(binding.placement.uid);
    Check(pod != nullptr, "a binding is forgotten with its pod");
    if (binding.failure) {
      Read(binding, *pod);
    } else {
      Bind(binding, *pod);
    }
  }
}

void Binder::Bind(Binding& binding, const Pod& pod) {
  const std::string& node = binding.placement.node;
  const bool sent_before = binding.charged != nullptr;
  // On a retry the pod must not stand in its own way.
  if (sent_before) unseen_.Subtract(node, binding.charged->request);
  std::string objection = FindObjection(pod, node, cache_, unseen_);
  if (objection.empty()) objection = listener_.FindOtherObjection(pod, *cache_.FindNode(node));
  if (!objection.empty()) NoteOutdated();
  if (sent_before || objection.empty()) {
    binding.charged = pod.shape;
    unseen_.Add(node, binding.charged->request);
  }
  if (objection.empty()) {
    Send(binding, BindRequest(pod, binding.placement), std::bind_front(&Binder::OnBindResult, this));
  } else if (binding.doubt_ends) {
    Verify(binding, {std::move(objection), true});
  } else {
    Fail(binding, {std::move(objection), true});
  }
}

void Binder::Read(Binding& binding, const Pod& pod) {
  const bool conclusive = !binding.doubt_ends || timers_.Now() >= *binding.doubt_ends;
  Send(binding, ReadRequest(pod),
       [this, conclusive](Binding& read, const ApiResult& result) { OnReadResult(read, result, conclusive); });
}

void Binder::Send(const Binding& binding, ApiRequest request, std::function<void(Binding&, const ApiResult&)> then) {
  ++in_flight_;
  const bool binds = request.verb == Verb::kPost;
  api_.Send(std::move(request), [this, binds, added = binding.added, uid = binding.placement.uid, rank = binding.rank,
                                 then = std::move(then)](const ApiResult& result) {
    --in_flight_;
    // Also if the watch has been faster than the answer.
    if (binds) Count(result, added);
    if (Binding* current = Find(uid, rank)) then(*current, result);
    Pump();
  });
}

void Binder::Count(const ApiResult& result, absl::Duration added) {
  switch (ClassifyBind(result)) {
    case BindOutcome::kBound:
      ++counts_.bound;
      counts_.latency.Observe(absl::ToDoubleSeconds(timers_.Now() - added));
      break;
    case BindOutcome::kNotTried:
      ++counts_.not_tried;
      break;
    case BindOutcome::kAmbiguous:
      ++counts_.ambiguous;
      break;
    case BindOutcome::kConflict:
      ++counts_.conflict;
      break;
    case BindOutcome::kRefused:
      ++counts_.refused;
      break;
  }
}

void Binder::OnBindResult(Binding& binding, const ApiResult& result) {
  const BindOutcome outcome = ClassifyBind(result);
  if (outcome == BindOutcome::kBound) {
    listener_.OnBound(binding.placement);
  } else if (outcome == BindOutcome::kNotTried) {
    Retry(binding, result.retry_after);
  } else if (outcome == BindOutcome::kAmbiguous) {
    binding.doubt_ends = timers_.Now() + kDoubtLasts;
    Retry(binding, result.retry_after);
    if (++binding.ambiguous_tries == kTriesBeforeStalled) listener_.OnBindStalled(binding.placement, Describe(result));
  } else {
    Failure failure{absl::StrCat("the API server refused the binding: ", Describe(result))};
    if (outcome == BindOutcome::kConflict || binding.doubt_ends) {
      Verify(binding, std::move(failure));
    } else {
      Fail(binding, failure);
    }
  }
}

void Binder::OnReadResult(Binding& binding, const ApiResult& result, bool conclusive) {
  const ReadOutcome outcome = ClassifyRead(result, binding.placement);
  if (outcome == ReadOutcome::kNoAnswer) {
    Retry(binding, result.retry_after);
    return;
  }
  const Failure failure = std::exchange(binding.failure, std::nullopt).value_or(Failure());
  if (outcome == ReadOutcome::kBound) {
    listener_.OnBound(binding.placement);
  } else if (outcome == ReadOutcome::kUnbindable || conclusive) {
    Fail(binding, failure);
  } else {
    Retry(binding);
  }
}

void Binder::Verify(Binding& binding, Failure failure) {
  binding.failure = std::move(failure);
  queue_.emplace(binding.rank, &binding);
}

void Binder::Retry(Binding& binding, std::optional<absl::Duration> retry_after) {
  if (!binding.backoff) binding.backoff.emplace(kFirstRetry, kLongestRetry);
  timers_.After(binding.backoff->Next(retry_after), [this, uid = binding.placement.uid, rank = binding.rank] {
    if (Binding* current = Find(uid, rank)) queue_.emplace(rank, current);
    Pump();
  });
}

void Binder::Fail(Binding& binding, const Failure& failure) {
  const Placement placement = binding.placement;
  Forget(placement.uid);
  listener_.OnBindFailed(placement, failure);
}

}  // namespace berth::k8shim
