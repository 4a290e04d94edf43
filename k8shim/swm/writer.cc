#include "k8shim/swm/writer.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "common/logging.h"
#include "common/utf8.h"

namespace berth::k8shim::swm {
namespace {

constexpr int kMaxChangesInFlight = 8;
constexpr int kMaxStatusesInFlight = 2;
constexpr size_t kLongestProblem = 512;

bool IsHopeless(const ApiResult& result) {
  return result.code == http::kBadRequest || result.code == http::kTooLarge || result.code == http::kInvalid;
}

// The name and the quota may be taken by the very pod that is to be replaced.
bool PassesTrial(const ApiResult& result) {
  return result.ok() || result.code == http::kConflict ||
         (result.code == http::kForbidden && absl::StrContains(result.message, "exceeded quota"));
}

bool ChangedNothing(const Order& sent, const ApiResult& result) {
  return sent.request.verb == Verb::kMergePatch &&
         JsonDocument(result.body).root()["metadata"]["resourceVersion"].Text() == sent.basis;
}

}  // namespace

Writer::Writer(ApiClient& api, Timers& timers, Options options)
    : timers_(timers),
      options_(std::move(options)),
      change_lane_(api, timers, {.max_in_flight = kMaxChangesInFlight, .must_yield = std::not_fn(options_.may_change)}),
      status_lane_(api, timers,
                   {.max_in_flight = kMaxStatusesInFlight, .must_yield = std::not_fn(options_.may_write_status)}),
      changes_(change_lane_, timers, "write an object", [this](const std::string& key) { return Compose(key, false); }),
      statuses_(status_lane_, timers, "write a status", [this](const std::string& key) { return Compose(key, true); }) {
}

void Writer::Replace(const std::string& scope, std::vector<Order> orders) {
  absl::flat_hash_set<std::string> standing;
  for (Order& order : orders) {
    if (!standing.insert(order.key).second) continue;
    const auto [place, added] = entries_.try_emplace(order.key);
    Entry& entry = place->second;
    const bool rebased = added || entry.order.basis != order.basis;
    const bool changed = rebased || entry.order.request.body != order.request.body;
    entry.scope = scope;
    entry.order = std::move(order);
    if (!changed || (!rebased && entry.state == State::kAwaitingWatch)) continue;
    entry.outcome = {};
    MakeDue(entry);
  }
  for (const std::string& key : keys_[scope]) {
    if (!standing.contains(key)) entries_.erase(key);
  }
  keys_[scope].assign(standing.begin(), standing.end());
  if (standing.empty()) keys_.erase(scope);
}

Outcome Writer::OutcomeOf(const std::string& key) const {
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? Outcome() : entry->second.outcome;
}

void Writer::OnGone(const std::string& key) { entries_.erase(key); }

void Writer::MakeDue(Entry& entry) {
  entry.state = State::kDue;
  if (entry.order.purpose == Order::Purpose::kStatus) {
    statuses_.Touch(entry.order.key, kGatherStatus);
  } else {
    changes_.Touch(entry.order.key);
  }
}

std::optional<KeyedWriter::Write> Writer::Compose(const std::string& key, bool status) {
  const auto place = entries_.find(key);
  if (place == entries_.end()) return std::nullopt;
  const Entry& entry = place->second;
  if (entry.state != State::kDue || status != (entry.order.purpose == Order::Purpose::kStatus)) return std::nullopt;
  ApiRequest request = entry.order.request;
  if (status && !entry.lacks_subresource) request.path += "/status";
  return KeyedWriter::Write{std::move(request), std::bind_front(&Writer::OnResult, this, entry.order)};
}

bool Writer::OnResult(const Order& sent, const ApiResult& result) {
  const auto place = entries_.find(sent.key);
  if (place == entries_.end() || place->second.order.basis != sent.basis) return true;
  Entry& entry = place->second;
  const bool trial = sent.purpose == Order::Purpose::kTrial;
  if (sent.purpose == Order::Purpose::kStatus && result.code == http::kNotFound &&
      !std::exchange(entry.lacks_subresource, true)) {
    MakeDue(entry);
    return true;
  }
  const bool outdated = !sent.basis.empty() && (result.code == http::kNotFound || result.code == http::kConflict);
  if (outdated || (!trial && result.ok() && !ChangedNothing(sent, result))) {
    AwaitWatch(entry);
    return true;
  }
  if (entry.order.request.body != sent.request.body) return true;
  // A patch changes nothing if the installed CRD lacks the field.
  if (trial ? PassesTrial(result) : result.ok()) {
    entry.state = State::kNotWorthRepeating;
    Tell(entry, {.passed = trial});
    return true;
  }
  if (IsHopeless(result) || result.code == http::kForbidden || result.code == http::kConflict) {
    Tell(entry, {.problem = std::string(CutUtf8(result.message, kLongestProblem))});
  }
  if (!IsHopeless(result)) return false;
  LogWarning("cannot write %s: %s", sent.key, result.ToString());
  entry.state = State::kNotWorthRepeating;
  return true;
}

void Writer::AwaitWatch(Entry& entry) {
  entry.state = State::kAwaitingWatch;
  entry.wait = ++last_wait_;
  Tell(entry, {});
  timers_.After(kWatchPatience, [this, key = entry.order.key, wait = entry.wait] {
    const auto place = entries_.find(key);
    if (place != entries_.end() && place->second.wait == wait && place->second.state == State::kAwaitingWatch) {
      MakeDue(place->second);
    }
  });
}

void Writer::Tell(Entry& entry, Outcome outcome) const {
  if (entry.outcome.passed == outcome.passed && entry.outcome.problem == outcome.problem) return;
  entry.outcome = std::move(outcome);
  options_.on_outcome(entry.scope);
}

}  // namespace berth::k8shim::swm
