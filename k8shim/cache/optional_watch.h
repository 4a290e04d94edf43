#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/client/reflector.h"

namespace berth::k8shim {

// Serves one subscription. Use it only on the loop's thread; what it is given must outlive it.
class OptionalWatch final : public ObjectConsumer {
 public:
  // `on_settled` is called when `awaited` turns false.
  OptionalWatch(EventLoop& loop, ApiClient& api, Subscription subscription, std::function<void()> on_settled);

  // Whether the first snapshot still has to wait for it.
  [[nodiscard]] bool awaited() const { return subscription_.awaited; }

 private:
  void OnListBegin() override { unlisted_ = kept_; }
  void OnListEnd() override;
  void OnObject(const simdjson::dom::element& object) override;
  void OnDeleted(const simdjson::dom::element& object) override;
  void OnFailure(const ApiResult& result) override;

  void Remove(const std::string& id);
  void RemoveUnlisted();
  void Settle();

  Subscription subscription_;
  const std::function<void()> on_settled_;
  absl::flat_hash_set<std::string> kept_;
  absl::flat_hash_set<std::string> unlisted_;
  std::unique_ptr<Reflector> reflector_;
};

}  // namespace berth::k8shim
