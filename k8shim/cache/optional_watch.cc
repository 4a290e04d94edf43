#include "k8shim/cache/optional_watch.h"

#include <utility>

#include "k8shim/volumes/read.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kLongestRetry = absl::Seconds(5);

}  // namespace

OptionalWatch::OptionalWatch(EventLoop& loop, ApiClient& api, Subscription subscription,
                             std::function<void()> on_settled)
    : subscription_(std::move(subscription)),
      on_settled_(std::move(on_settled)),
      reflector_(Reflector::Start(loop, api,
                                  {.path = subscription_.path,
                                   .field_selector = subscription_.field_selector,
                                   .label_selector = subscription_.label_selector,
                                   .first_list_may_lag = subscription_.first_list_may_lag,
                                   .longest_retry = kLongestRetry,
                                   .optional = true,
                                   .schema = subscription_.schema},
                                  *this)) {}

void OptionalWatch::OnListEnd() {
  RemoveUnlisted();
  subscription_.listed(0, "");
  Settle();
}

void OptionalWatch::OnObject(const simdjson::dom::element& object) {
  std::string id = ReadId(Json(object)["metadata"]);
  if (subscription_.set(Json(object))) {
    unlisted_.erase(id);
    kept_.insert(std::move(id));
  } else {
    Remove(id);
  }
}

void OptionalWatch::OnDeleted(const simdjson::dom::element& object) { Remove(ReadId(Json(object)["metadata"])); }

void OptionalWatch::OnFailure(const ApiResult& result) {
  if (result.code == http::kNotFound) {
    unlisted_ = kept_;
    RemoveUnlisted();
  }
  subscription_.listed(result.code, result.ToString());
  // Without an answer the other kinds cannot be read either, so waiting costs nothing.
  if (result.outcome == ApiResult::Outcome::kAnswered) Settle();
}

void OptionalWatch::Remove(const std::string& id) {
  if (kept_.erase(id) > 0) subscription_.remove(id);
}

void OptionalWatch::RemoveUnlisted() {
  for (const std::string& id : std::exchange(unlisted_, {})) Remove(id);
}

void OptionalWatch::Settle() {
  if (std::exchange(subscription_.awaited, false)) on_settled_();
}

}  // namespace berth::k8shim
