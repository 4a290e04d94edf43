#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "k8shim/swm/orders.h"
#include "k8shim/timers.h"
#include "k8shim/writes/keyed_writer.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim::swm {

// What has come of an order that still stands.
struct Outcome {
  bool passed = false;  // For a trial.
  std::string problem;  // Why the API server refused it.
};
using FindOutcome = std::function<Outcome(const std::string& key)>;

// Carries out orders. After a write it waits for the watch to show the result, so none is made twice. Not thread-safe;
// what it is given must outlive it, and it must outlive its requests.
class Writer {
 public:
  struct Options {
    std::function<bool()> may_change;
    std::function<bool()> may_write_status;
    // The outcome of one of the scope's orders has changed.
    std::function<void(const std::string& scope)> on_outcome;
  };

  // A status that lasts less than this is not written.
  static constexpr absl::Duration kGatherStatus = absl::Milliseconds(100);
  // After this, a write that the watch has not shown is made again.
  static constexpr absl::Duration kWatchPatience = absl::Seconds(10);

  Writer(ApiClient& api, Timers& timers, Options options);

  // Withdraws the scope's other orders.
  void Replace(const std::string& scope, std::vector<Order> orders);
  [[nodiscard]] Outcome OutcomeOf(const std::string& key) const;
  // The watch has shown that the object is gone, so an order to create it is due even if it has been carried out.
  void OnGone(const std::string& key);

 private:
  enum class State : uint8_t { kDue, kAwaitingWatch, kNotWorthRepeating };
  struct Entry {
    std::string scope;
    Order order;
    State state = State::kDue;
    Outcome outcome;
    bool lacks_subresource = false;
    uint64_t wait = 0;
  };

  void MakeDue(Entry& entry);
  std::optional<KeyedWriter::Write> Compose(const std::string& key, bool status);
  bool OnResult(const Order& sent, const ApiResult& result);
  void AwaitWatch(Entry& entry);
  void Tell(Entry& entry, Outcome outcome) const;

  Timers& timers_;
  const Options options_;
  Lane change_lane_;
  Lane status_lane_;
  KeyedWriter changes_;
  KeyedWriter statuses_;
  absl::flat_hash_map<std::string, Entry> entries_;
  absl::flat_hash_map<std::string, std::vector<std::string>> keys_;  // By scope.
  uint64_t last_wait_ = 0;
};

}  // namespace berth::k8shim::swm
