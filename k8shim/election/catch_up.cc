#include "k8shim/election/catch_up.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "common/logging.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kPoll = absl::Milliseconds(5);
constexpr absl::Duration kRetry = absl::Milliseconds(250);
constexpr absl::Duration kReadTimeout = absl::Seconds(10);
constexpr absl::Duration kPatience = absl::Milliseconds(200);
constexpr absl::Duration kPatienceAfterNudge = absl::Seconds(2);

std::optional<uint64_t> AsNumber(absl::string_view version) {
  uint64_t number = 0;
  return absl::SimpleAtoi(version, &number) ? std::optional(number) : std::nullopt;
}

}  // namespace

CatchUp::CatchUp(ApiClient& api, Timers& timers, std::string space, Hooks hooks)
    : api_(api), timers_(timers), space_(std::move(space)), hooks_(std::move(hooks)) {
  Read();
}

void CatchUp::Read() {
  api_.Send({.path = ApiPath({"api", "v1", "namespaces", space_, "pods"}),
             .query = {{"limit", "1"}},
             .timeout = kReadTimeout},
            std::bind_front(&CatchUp::OnRead, this));
}

void CatchUp::OnRead(const ApiResult& result) {
  if (!result.ok()) {
    Log(warnings_.LevelAt(timers_.Now()), "cannot read the revision of pods: %s; retrying", result.ToString());
    timers_.After(result.retry_after.value_or(kRetry), [this] { Read(); });
    return;
  }
  const JsonDocument document(result.body);
  revision_ = AsNumber(document.root()["metadata"]["resourceVersion"].Text());
  patience_ = hooks_.nudge() ? kPatienceAfterNudge : kPatience;
  last_progress_ = timers_.Now();
  Look();
}

void CatchUp::Look() {
  std::string version = hooks_.version();
  if (listed_ ? !version.empty() : revision_ && AsNumber(version) >= revision_) {
    hooks_.done();
    return;
  }
  // A list under way, or a watch that moves, gets there sooner than a new list.
  if (revision_ && (version.empty() || version != last_version_)) last_progress_ = timers_.Now();
  last_version_ = std::move(version);
  if (!listed_ && timers_.Now() - last_progress_ >= patience_) {
    listed_ = true;
    hooks_.list();
  }
  timers_.After(kPoll, [this] { Look(); });
}

}  // namespace berth::k8shim
