#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "k8shim/client/backoff.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

// Brings objects into line, each with one write at a time, which is made only when its turn comes. After a failure it
// backs off and asks again. Not thread-safe; what it is given must outlive it, and it must outlive its requests.
class KeyedWriter {
 public:
  struct Write {
    ApiRequest request;
    // Returns whether the matter is settled.
    std::function<bool(const ApiResult&)> done = [](const ApiResult& result) { return result.ok(); };
  };
  // Nothing if the object needs no write now.
  using Compose = std::function<std::optional<Write>(const std::string& key)>;

  // `task` completes "cannot ..." in warnings.
  KeyedWriter(Lane& lane, Timers& timers, std::string task, Compose compose);

  // The object may need a write. It is looked at after `delay`, which gathers further changes, or with a look that is
  // due already.
  void Touch(const std::string& key, absl::Duration delay = absl::ZeroDuration());

 private:
  struct Entry {
    // Set if it was touched during its write.
    std::optional<absl::Duration> again;
    std::optional<Backoff> backoff;
  };

  void Queue(const std::string& key, absl::Duration delay);
  void Look(const std::string& key);
  void OnResult(const std::string& key, const ApiResult& result, bool settled);

  Lane& lane_;
  Timers& timers_;
  const std::string task_;
  const Compose compose_;
  absl::flat_hash_map<std::string, Entry> entries_;
  WarningLimit warnings_;
};

}  // namespace berth::k8shim
