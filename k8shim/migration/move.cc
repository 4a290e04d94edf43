#include "k8shim/migration/move.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "common/utf8.h"
#include "k8shim/migration/requests.h"

namespace berth::k8shim::migration {
namespace {

constexpr absl::Duration kFirstRetry = absl::Milliseconds(50);
constexpr absl::Duration kLongestRetry = absl::Seconds(2);
constexpr absl::Duration kYieldFor = absl::Milliseconds(100);
constexpr absl::Duration kBetweenNotes = absl::Seconds(10);
// An API server that has just started may not serve a custom resource yet.
constexpr absl::Duration kLongestUnserved = absl::Seconds(30);
constexpr size_t kMaxMessageBytes = 1024;

std::string FitMessage(const std::string& text) { return std::string(CutUtf8(RepairUtf8(text), kMaxMessageBytes)); }

}  // namespace

Move::Move(const Context& context, Owner& owner, Record record)
    : context_(context),
      owner_(owner),
      record_(std::move(record)),
      first_seen_(now()),
      backoff_(kFirstRetry, kLongestRetry) {}

void Move::OnStored(Record record) {
  if (detached_ || !record.IsNewerThan(record_)) return;
  Adopt(std::move(record));
  Wake();
}

void Move::OnRemoved() {
  stale_ = true;
  Wake();
}

void Move::Wake(absl::Duration within) {
  const absl::Duration now = context_.timers.Now();
  const absl::Duration time = std::max(now + std::max(within, absl::ZeroDuration()), rest_end_);
  if (time >= wake_time_) return;
  wake_time_ = time;
  context_.timers.After(time - now, [weak = weak_from_this(), time] {
    const std::shared_ptr<Move> move = weak.lock();
    if (move == nullptr || move->wake_time_ != time) return;
    move->wake_time_ = absl::InfiniteDuration();
    move->Turn();
  });
}

void Move::Send(ApiRequest request, Done done) { Transmit(std::move(request), InThisPhase(std::move(done))); }

void Move::Call(PodCall call, Done done) { context_.caller.Call(std::move(call), Begin(InThisPhase(std::move(done)))); }

void Move::Store(Status status, std::function<void(const ApiResult&)> done) {
  status.message = FitMessage(status.message);
  if (detached_) {
    Record record = record_;
    record.status = std::move(status);
    Adopt(std::move(record));
    Wake();
    return;
  }
  Transmit(StatusRequest(record_, status), [this, done = std::move(done)](const ApiResult& result) {
    const bool written = OnWritten(result);
    if (done) done(result);
    return written;
  });
}

void Move::SetFinalizer(bool wanted) {
  Transmit(FinalizerRequest(record_, wanted), std::bind_front(&Move::OnWritten, this));
}

bool Move::NoteProblem() {
  if (progress_.problem.empty() || FitMessage(progress_.problem) == status().message) return false;
  if (const absl::Duration wait = progress_.last_note_time + kBetweenNotes - now(); wait > absl::ZeroDuration()) {
    Wake(wait);
    return false;
  }
  progress_.last_note_time = now();
  Status noted = status();
  noted.message = progress_.problem;
  Store(std::move(noted));
  return true;
}

Status Move::Entering(Phase phase, std::string message) const {
  Status next = outlook();
  next.phase = phase;
  next.phase_time = now();
  next.message = std::move(message);
  return next;
}

PodPtr Move::FindSource() const {
  PodPtr pod = context_.cache.FindPod(outlook().source.uid);
  return pod != nullptr && pod->space == record_.space ? pod : nullptr;
}

PodPtr Move::FindTarget() const {
  if (status().method == Method::kEviction) {
    PodPtr pod = context_.cache.FindPod(status().target.uid.empty() ? memory_.replacement_uid : status().target.uid);
    return pod != nullptr && pod->space == record_.space ? pod : nullptr;
  }
  PodPtr pod = context_.cache.FindPodByName(record_.space, status().target.name);
  return pod != nullptr && pod->copy != nullptr && pod->copy->made_by == record_.uid ? pod : nullptr;
}

void Move::Turn() {
  if (busy_) return;
  if (context_.timers.Now() < rest_end_) {
    Wake();
    return;
  }
  // A source that this process has paused must be resumed in time, even without the API server.
  const bool holds_pause = progress_.owns_pause && !progress_.may_have_committed && !progress_.resumed;
  if (!holds_pause && !context_.may_write()) {
    Wake(kYieldFor);
  } else if (!holds_pause && !detached_ && stale_) {
    Refresh();
  } else if (!detached_ && record_.uid.empty()) {
    Create();
  } else {
    owner_.Step(*this);
  }
}

void Move::Create() {
  Transmit(CreateRecordRequest(record_), [this](const ApiResult& result) {
    const bool hopeless = IsMalformed(result) || result.code == http::kForbidden || result.code == http::kNotFound;
    if (result.ok() || (!hopeless && now() < first_seen_ + context_.settings.phase_timeout)) return OnWritten(result);
    Detach();
    Enter(Phase::kRefused,
          absl::StrCat("Berth would move this pod to node ", outlook().to, ", but cannot create its Migration: ",
                       result.code == http::kNotFound ? "the CRD is not installed; apply deploy/crds/migrations.yaml."
                                                      : result.ToString()));
    return true;
  });
}

void Move::Refresh() {
  Transmit(GetRecordRequest(record_), [this](const ApiResult& result) {
    std::optional<Record> record = result.ok() ? ReadRecord(JsonDocument(result.body).root()) : std::nullopt;
    if (record && (record_.uid.empty() || record->uid == record_.uid)) {
      unserved_since_.reset();
      OnStored(*std::move(record));
    } else if (result.code == http::kNotFound && !absl::StrContains(result.message, record_.name)) {
      if (!unserved_since_) unserved_since_ = context_.timers.Now();
      if (context_.timers.Now() < *unserved_since_ + kLongestUnserved) return false;
      Detach();
    } else if (!result.ok() && result.code != http::kNotFound) {
      return false;
    } else if (!record_.uid.empty()) {
      Detach();
    }
    stale_ = false;
    return true;
  });
}

bool Move::OnWritten(const ApiResult& result) {
  std::optional<Record> record = result.ok() ? ReadRecord(JsonDocument(result.body).root()) : std::nullopt;
  if (record) {
    // Taking the finalizer off an object that is being deleted gives back its old version.
    stale_ = record->deleting && record->status.finished();
    OnStored(*std::move(record));
    return true;
  }
  if (result.code != http::kConflict && result.code != http::kNotFound) {
    LogWarning("cannot write migration %s, trying again: %s", record_.key(), result.ToString());
  }
  stale_ = true;
  return false;
}

void Move::Adopt(Record record) {
  const Status before = std::exchange(record_, std::move(record)).status;
  if (status().phase != before.phase) progress_ = {};
  if (status().phase > Phase::kPending) memory_.decision.reset();
  if (status().phase != before.phase || status().message != before.message || status().target != before.target) {
    owner_.OnStatusChanged(*this, before);
  }
}

void Move::Detach() {
  detached_ = true;
  record_.deleting = true;
  record_.finalizers.clear();
}

Move::Done Move::InThisPhase(Done done) {
  return [this, phase = status().phase, done = std::move(done)](const ApiResult& result) {
    return status().phase != phase || done(result);
  };
}

ApiClient::Done Move::Begin(Done done) {
  busy_ = true;
  return [weak = weak_from_this(), done = std::move(done)](const ApiResult& result) {
    const std::shared_ptr<Move> move = weak.lock();
    if (move == nullptr) return;
    move->busy_ = false;
    if (!done(result)) {
      // The ten seconds that an eviction's refusal suggests would hold up every move that has a budget.
      move->rest_end_ = move->context_.timers.Now() + move->backoff_.Next();
    } else if (!move->stale_ && move->progress_.problem.empty()) {
      move->backoff_.Reset();
    }
    move->Wake();
  };
}

void Move::Transmit(ApiRequest request, Done done) {
  if (!outlook().under_way()) {
    context_.lane.Await([&lane = context_.lane, request = std::move(request), done = Begin(std::move(done))] {
      lane.Send(request, done);
    });
  } else if (context_.may_write()) {
    context_.api.Send(std::move(request), Begin(std::move(done)));
  } else {
    Wake(kYieldFor);
  }
}

}  // namespace berth::k8shim::migration
