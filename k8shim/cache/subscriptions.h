#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "k8shim/client/wire_schema.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim {

// A collection that the shim can do without, such as that of a CRD which is not installed. It is asked for again every
// few seconds until it can be read.
struct Subscription {
  std::string path;  // From ApiPath.
  std::string field_selector;
  std::string label_selector;
  // As in ReflectorOptions.
  bool first_list_may_lag = false;
  wire::Schema schema;
  // The first snapshot waits until it has been listed, or has failed to be.
  bool awaited = true;
  // For each object that is listed or changes. Returns whether it is kept; if not, it counts as removed.
  std::function<bool(Json)> set;
  // For a kept object that is gone, as "<namespace>/<name>".
  std::function<void(const std::string&)> remove;
  // After each whole list, with nothing; and after each failure to list or watch, with its HTTP status or 0, and why.
  std::function<void(int code, const std::string& problem)> listed = [](int, const std::string&) {};
};

// Passes subscriptions on to whoever watches, once somebody does. Not thread-safe.
class Subscriptions {
 public:
  void Add(Subscription subscription) {
    if (start_) {
      start_(std::move(subscription));
    } else {
      waiting_.push_back(std::move(subscription));
    }
  }

  void StartWith(std::function<void(Subscription)> start) {
    start_ = std::move(start);
    for (Subscription& subscription : std::exchange(waiting_, {})) start_(std::move(subscription));
  }

 private:
  std::function<void(Subscription)> start_;
  std::vector<Subscription> waiting_;
};

}  // namespace berth::k8shim
