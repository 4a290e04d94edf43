#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/rpc/stream_handler.h"
#include "core/si/registration.h"

namespace berth {

// si.v1's streaming methods.
enum class SiMethod : uint8_t { kAllocation, kApplication, kNode };

// Serves si.v1.Scheduler, without gRPC's types: it keeps the one registration, and joins it to the calls that come and
// go. For the engine's thread only. The host must outlive it, and it must outlive its handlers.
class SiAdapter final : private Registration::Listener {
 public:
  // With this much of one method's responses undelivered, nothing is placed and other methods' requests are refused.
  static constexpr size_t kMaxKeptBytes = size_t{64} << 20;

  explicit SiAdapter(Host& host, size_t max_kept_bytes = kMaxKeptBytes)
      : host_(host), max_kept_bytes_(max_kept_bytes) {}

  // After an error, the earlier registration is as it was.
  absl::Status Register(const si::v1::RegisterResourceManagerRequest& request, Nanos now);
  StreamHandlerFactory HandlersOf(SiMethod method);

 private:
  class Call;

  template <typename Request>
  absl::Status Serve(Call& call, absl::string_view message, Nanos now);
  [[nodiscard]] absl::Status CheckRegistered(const std::string& rm_id) const;
  [[nodiscard]] absl::Status CheckRoomBesides(SiMethod method) const;
  [[nodiscard]] Outbox& OutboxOf(SiMethod method) const;
  // The call that gets the method's responses, or null.
  [[nodiscard]] Call* ReceiverOf(SiMethod method) const;
  // Whether the method's responses are at their limit, with no call to take them.
  [[nodiscard]] bool IsStuck(SiMethod method) const;
  void End(Call& call, const absl::Status& status);

  [[nodiscard]] bool CanSend() const override;
  void OnProgress() override;
  void OnEnded(const absl::Status& reason) override;

  Host& host_;
  size_t max_kept_bytes_;
  std::unique_ptr<Registration> registration_;
  absl::Status ended_;        // Why the registration is over, if it is.
  std::vector<Call*> calls_;  // Those that have named the registration, the latest to do so last.
  bool was_stuck_ = false;
};

}  // namespace berth
