#include "core/si/adapter.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "core/rpc/item_reader.h"

namespace berth {
namespace {

constexpr std::array kMethods = {SiMethod::kAllocation, SiMethod::kApplication, SiMethod::kNode};

const char* NameOf(SiMethod method) {
  constexpr std::array kNames = {"UpdateAllocation", "UpdateApplication", "UpdateNode"};
  return kNames.at(static_cast<size_t>(method));
}

bool HasItems(const si::v1::NodeRequest& request) { return request.nodes_size() > 0; }
bool HasItems(const si::v1::ApplicationRequest& request) { return request.new__size() + request.remove_size() > 0; }
bool HasItems(const si::v1::AllocationRequest& request) {
  return request.allocations_size() + request.releases().allocationstorelease_size() > 0;
}

}  // namespace

class SiAdapter::Call final : public StreamHandler {
 public:
  Call(SiAdapter& adapter, SiMethod method, Stream& stream) : adapter_(adapter), method_(method), stream_(stream) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() override {
    if (std::erase(adapter_.calls_, this) > 0) adapter_.OnProgress();
  }

  void OnMessage(absl::string_view message, Nanos now) override {
    if (const absl::Status served = Serve(message, now); !served.ok()) adapter_.End(*this, served);
    adapter_.OnProgress();
  }

  void OnEndOfInput() override {
    input_ended_ = true;
    if (std::ranges::count(adapter_.calls_, this) == 0) adapter_.End(*this, absl::OkStatus());
    adapter_.OnProgress();
  }

  [[nodiscard]] SiMethod method() const { return method_; }
  [[nodiscard]] Stream& stream() const { return stream_; }
  [[nodiscard]] bool input_ended() const { return input_ended_; }

 private:
  absl::Status Serve(absl::string_view message, Nanos now) {
    if (method_ == SiMethod::kNode) return adapter_.Serve<si::v1::NodeRequest>(*this, message, now);
    if (method_ == SiMethod::kApplication) return adapter_.Serve<si::v1::ApplicationRequest>(*this, message, now);
    return adapter_.Serve<si::v1::AllocationRequest>(*this, message, now);
  }

  SiAdapter& adapter_;
  SiMethod method_;
  Stream& stream_;
  bool input_ended_ = false;
};

absl::Status SiAdapter::Register(const si::v1::RegisterResourceManagerRequest& request, Nanos now) {
  absl::StatusOr<std::unique_ptr<Registration>> next = Registration::Prepare(host_, *this, request);
  if (!next.ok()) return next.status();
  if (registration_ && ended_.ok() && registration_->rm_id() != request.rmid()) {
    return absl::FailedPreconditionError(
        absl::StrCat("partition default: the resource manager \"", registration_->rm_id(), "\" owns it"));
  }
  if (registration_) registration_->Discard(now);
  registration_ = *std::move(next);
  ended_ = absl::OkStatus();
  absl::Status begun = registration_->Begin(now);
  if (begun.ok()) {
    LogInfo("si.v1: resource manager \"%s\" registered", request.rmid());
  } else {
    registration_->Discard(now);
    OnEnded(begun);
  }
  return begun;
}

StreamHandlerFactory SiAdapter::HandlersOf(SiMethod method) {
  return [this, method](Stream& stream) { return std::make_unique<Call>(*this, method, stream); };
}

template <typename Request>
absl::Status SiAdapter::Serve(Call& call, absl::string_view message, Nanos now) {
  google::protobuf::ArenaOptions options;
  options.start_block_size = options.max_block_size = size_t{64} << 10;
  google::protobuf::Arena arena(options);
  Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
  if (!request.ParseFromArray(message.data(), static_cast<int>(message.size()))) {
    return absl::InvalidArgumentError(
        absl::StrCat("the message is not a ", request.GetTypeName(), ", or has text that is not UTF-8"));
  }
  if (absl::Status registered = CheckRegistered(request.rmid()); !registered.ok()) return registered;
  // A request without items causes no response, and is how a client fetches those that are kept.
  if (absl::Status room = CheckRoomBesides(call.method()); !room.ok() && HasItems(request)) return room;
  std::erase(calls_, &call);
  calls_.push_back(&call);
  registration_->Apply(request, now);
  return absl::OkStatus();
}

absl::Status SiAdapter::CheckRegistered(const std::string& rm_id) const {
  if (registration_ && registration_->rm_id() == rm_id) return ended_;
  return absl::FailedPreconditionError(absl::StrCat("rmID: \"", Shorten(rm_id), "\" is not registered"));
}

absl::Status SiAdapter::CheckRoomBesides(SiMethod method) const {
  for (const SiMethod other : kMethods) {
    if (other == method || OutboxOf(other).bytes() < max_kept_bytes_) continue;
    return absl::ResourceExhaustedError(absl::StrCat("the responses of ", NameOf(other), " have reached the limit of ",
                                                     max_kept_bytes_,
                                                     " bytes; read them, then send this request again"));
  }
  return absl::OkStatus();
}

Outbox& SiAdapter::OutboxOf(SiMethod method) const {
  Outboxes& out = registration_->out();
  if (method == SiMethod::kNode) return out.nodes;
  return method == SiMethod::kApplication ? out.applications : out.allocations;
}

SiAdapter::Call* SiAdapter::ReceiverOf(SiMethod method) const {
  const auto found = std::ranges::find(calls_.rbegin(), calls_.rend(), method, &Call::method);
  return found == calls_.rend() ? nullptr : *found;
}

bool SiAdapter::IsStuck(SiMethod method) const {
  return OutboxOf(method).bytes() >= max_kept_bytes_ && ReceiverOf(method) == nullptr;
}

void SiAdapter::End(Call& call, const absl::Status& status) {
  if (!status.ok()) LogWarning("si.v1: ending a call of %s: %s", NameOf(call.method()), status.message());
  std::erase(calls_, &call);
  call.stream().Finish(status);
}

bool SiAdapter::CanSend() const {
  return std::ranges::none_of(kMethods, [this](SiMethod method) {
    const Call* receiver = ReceiverOf(method);
    return receiver == nullptr ? IsStuck(method) : receiver->stream().IsBackedUp();
  });
}

void SiAdapter::OnProgress() {
  if (!registration_ || !ended_.ok()) return;
  bool stuck = false;
  for (const SiMethod method : kMethods) {
    if (const Call* receiver = ReceiverOf(method)) {
      Outbox& outbox = OutboxOf(method);
      while (!outbox.empty() && !receiver->stream().IsBackedUp()) receiver->stream().Write(outbox.Take());
    } else if (IsStuck(method)) {
      if (!was_stuck_) LogWarning("si.v1: nothing is placed until the responses of %s are read", NameOf(method));
      stuck = true;
    }
  }
  was_stuck_ = stuck;
  if (std::ranges::none_of(calls_, &Call::input_ended) || (!stuck && registration_->HasWork())) return;
  for (Call* call : std::vector(calls_)) {
    if (!call->input_ended()) continue;
    Outbox& outbox = OutboxOf(call->method());
    while (!outbox.empty() && call == ReceiverOf(call->method())) call->stream().Write(outbox.Take());
    End(*call, absl::OkStatus());
  }
}

void SiAdapter::OnEnded(const absl::Status& reason) {
  LogWarning("si.v1: %s", reason.message());
  ended_ = reason;
  registration_->out() = {};
  for (const Call* call : std::exchange(calls_, {})) call->stream().Finish(reason);
}

}  // namespace berth
