#pragma once

#include <optional>
#include <string>

#include "k8shim/cache/cache.h"
#include "k8shim/client/backoff.h"
#include "k8shim/timers.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

// Keeps the text that the core last accepted in a ConfigMap, for a restart that finds an invalid one. Not thread-safe;
// what it is given must outlive it, and it must outlive its requests.
class LastAccepted {
 public:
  LastAccepted(const Cache& cache, std::string space, Lane& lane, Timers& timers);

  // Empty if there is none, or if it was the built-in configuration.
  [[nodiscard]] std::string Text() const { return accepted_ ? *accepted_ : Stored(); }
  void Keep(std::string text);
  // Writes the ConfigMap if it differs from what was kept. Call whenever it may have changed.
  void Repair();

 private:
  [[nodiscard]] std::string Stored() const;
  void Write();
  void OnResult(const ApiResult& result);

  const Cache& cache_;
  const std::string space_;
  Lane& lane_;
  Timers& timers_;
  std::optional<std::string> accepted_;
  bool under_way_ = false;
  bool changed_meanwhile_ = false;
  bool warned_ = false;
  Backoff backoff_;
};

}  // namespace berth::k8shim
