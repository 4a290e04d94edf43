#include "k8shim/election/elector.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/logging.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(100);
constexpr absl::Duration kRetry = absl::Milliseconds(400);
constexpr int kRenewalsPerDuration = 5;
// The rest is for writes under way, and for clocks that run at different rates.
constexpr double kWritableShare = 2.0 / 3;
// A term's start is its epoch in the core, to which each stream adds a nanosecond.
constexpr absl::Duration kLeastTermGap = absl::Milliseconds(100);

}  // namespace

Elector::Elector(ApiClient& api, Timers& timers, Options options, Hooks hooks)
    : api_(api), timers_(timers), options_(std::move(options)), hooks_(std::move(hooks)), next_read_(timers.Now()) {
  timers_.After(absl::ZeroDuration(), [this] { Tick(); });
}

Subscription Elector::Subscribe() {
  return {.path = LeasesPath(options_.lease.space),
          .field_selector = "metadata.name=" + options_.lease.name,
          .awaited = false,
          // An event may be older than the last answer, so it only prompts a read.
          .set =
              [this](Json lease) {
                if (!term_ || lease["spec"]["holderIdentity"].Text() != term_->holder) Read();
                return true;
              },
          .remove = [this](const std::string& /*id*/) { Read(); }};
}

void Elector::Resign(std::function<void()> done) {
  if (ended_ || (!term_ && !busy_)) {
    ended_ = true;
    done();
    return;
  }
  on_resigned_ = std::move(done);
  Read();
}

const Lease* Elector::held() const { return timers_.Now() < write_until_ && !on_resigned_ ? &*term_ : nullptr; }

std::string Elector::Problem() const {
  if (held() != nullptr) return "";
  if (!failure_.empty()) return failure_;
  const std::string lease = absl::StrCat("the Lease ", options_.lease.ToString());
  if (term_) return lease + (term_->holder.empty() ? " has been given up" : " has not been renewed");
  if (!seen_) return lease + " has not been read yet";
  return seen_->holder.empty() || seen_->holder == options_.identity ? lease + " has not been taken yet" : "";
}

void Elector::Tick() {
  if (ended_) return;
  if (hooks_.core_reachable()) core_seen_at_ = timers_.Now();
  ReportChange();
  if (!busy_ && (timers_.Now() >= next_read_ || (failure_.empty() && MayTake()))) Read();
  timers_.After(kTick, [this] { Tick(); });
}

void Elector::Read() {
  if (ended_) return;
  read_again_ = std::exchange(busy_, true);
  if (read_again_) return;
  ApiRequest request = ReadLeaseRequest(options_.lease);
  request.timeout = options_.duration / 2;
  api_.Send(std::move(request), std::bind_front(&Elector::OnRead, this));
}

void Elector::OnRead(const ApiResult& result) {
  std::optional<Lease> lease = ReadLease(result);
  if (result.code == http::kNotFound) {
    // Its holder may not know yet, so it counts until it would have expired.
    lease = seen_.value_or(Lease{.transitions = -1});
    lease->uid = lease->version = "";
  }
  if (!lease) {
    Fail("read", result);
    return;
  }
  Note(*lease);
  if (term_) {
    Keep();
  } else if (MayTake()) {
    Take();
  } else {
    failure_.clear();
    Finish(options_.duration / kRenewalsPerDuration);
  }
}

void Elector::Note(const Lease& lease) {
  const bool another_holds = !lease.holder.empty() && lease.holder != options_.identity;
  if (!term_ && another_holds && (!seen_ || seen_->holder != lease.holder)) {
    LogInfo("standing by: %s holds the Lease %s", lease.holder, options_.lease.ToString());
    if (lease.purpose != options_.purpose) {
      LogWarning("%s is for \"%s\", and this shim for \"%s\"; to run both at once, give each a --lease-name",
                 lease.holder, lease.purpose, options_.purpose);
    }
  }
  if (!seen_ || seen_->version != lease.version) seen_since_ = timers_.Now();
  seen_ = lease;
}

bool Elector::MayTake() const {
  if (term_ || !seen_ || on_resigned_ || !hooks_.caches_warm() || !hooks_.core_reachable()) return false;
  // Under our own name it is a process that this one replaces, or a write whose answer was lost.
  if (seen_->holder.empty() || seen_->holder == options_.identity) return true;
  return timers_.Now() - seen_since_ >= (seen_->duration > absl::ZeroDuration() ? seen_->duration : options_.duration);
}

void Elector::Take() {
  Lease lease = *seen_;
  lease.holder = options_.identity;
  ++lease.transitions;
  lease.acquired = std::max(timers_.WallTime(), lease.acquired + kLeastTermGap);
  core_seen_at_ = timers_.Now();
  Write(lease);
}

void Elector::Keep() {
  Lease lease = *seen_;
  const bool ours = lease.holder == options_.identity;
  if (lease.transitions != term_->transitions || lease.acquired != term_->acquired || !(ours || lease.holder.empty())) {
    write_until_ = -absl::InfiniteDuration();
    ended_ = true;
    if (on_resigned_) {
      on_resigned_();
    } else {
      hooks_.on_deposed(absl::AbortedError(absl::StrCat(lease.holder.empty() ? "another shim" : lease.holder,
                                                        " has taken the Lease ", options_.lease.ToString())));
    }
    return;
  }
  const bool wanted = !on_resigned_ && timers_.Now() - core_seen_at_ < options_.duration;
  if (!wanted || !ours) {
    write_until_ = -absl::InfiniteDuration();
    ReportChange();
  }
  if (!wanted && !ours) {
    term_->holder.clear();
    failure_.clear();
    Finish(options_.duration / kRenewalsPerDuration);
    return;
  }
  if (!wanted && !on_resigned_) {
    LogWarning("giving up the Lease %s: the core has been unreachable for %s", options_.lease.ToString(),
               absl::FormatDuration(options_.duration));
  }
  lease.holder = wanted ? options_.identity : "";
  Write(lease);
}

void Elector::Write(const Lease& lease) {
  Lease ours = lease;
  ours.purpose = options_.purpose;
  ours.duration = options_.duration;
  ApiRequest request = WriteLeaseRequest(options_.lease, ours, timers_.WallTime());
  request.timeout = options_.duration / 2;
  api_.Send(std::move(request), [this, sent = timers_.Now()](const ApiResult& result) {
    const std::optional<Lease> stored = ReadLease(result);
    if (!stored) {
      Fail("write", result);
      return;
    }
    term_ = seen_ = stored;
    failure_.clear();
    // A standby counts from when it saw this write, which cannot be before it was sent.
    if (!stored->holder.empty()) write_until_ = sent + options_.duration * kWritableShare;
    ReportChange();
    Finish(sent + options_.duration / kRenewalsPerDuration - timers_.Now());
  });
}

void Elector::Fail(const char* action, const ApiResult& result) {
  if (result.code == http::kConflict) {
    read_again_ = true;
  } else {
    failure_ = absl::StrCat("cannot ", action, " the Lease ", options_.lease.ToString(), ": ", result.ToString());
    Log(warnings_.LevelAt(timers_.Now()), "%s; retrying", failure_);
  }
  Finish(std::max(kRetry, result.retry_after.value_or(kRetry)));
}

void Elector::Finish(absl::Duration pause) {
  busy_ = false;
  next_read_ = timers_.Now() + pause;
  if (on_resigned_ && (!term_ || term_->holder.empty())) {
    ended_ = true;
    on_resigned_();
  } else if (read_again_) {
    Read();
  }
}

void Elector::ReportChange() {
  const bool holds = held() != nullptr;
  if (std::exchange(reported_held_, holds) == holds) return;
  if (holds) {
    LogInfo("leading: holding the Lease %s after %d transitions", options_.lease.ToString(), term_->transitions);
  } else if (!on_resigned_) {
    LogWarning("writing nothing until the Lease %s is held again", options_.lease.ToString());
  }
  hooks_.on_change();
}

}  // namespace berth::k8shim
