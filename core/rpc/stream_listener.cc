#include "core/rpc/stream_listener.h"

#include <deque>
#include <optional>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "common/grpc_status.h"
#include "core/rpc/permission.h"

namespace berth {
namespace {

constexpr size_t kBackedUpBytes = size_t{8} << 20;

absl::Status Stopping() { return absl::UnavailableError("the core is stopping"); }

}  // namespace

// Removes itself from the listener when gRPC has no operation of its left.
class StreamListener::Call final : public Stream {
 public:
  explicit Call(StreamListener& listener) : listener_(listener), stream_(&context_) {}

  void Await(std::list<Call>::iterator self) {
    self_ = self;
    listener_.request_(&context_, &stream_, Start(accepted_));
  }

  void Write(std::string message) override {
    if (status_) return;
    queued_bytes_ += message.size();
    queued_.push_back(std::move(message));
    Pump();
  }

  [[nodiscard]] bool IsBackedUp() const override { return queued_bytes_ > kBackedUpBytes; }

  void Finish(const absl::Status& status) override {
    if (status_ || !open_) return;
    status_ = status;
    if (!status.ok()) {
      queued_.clear();
      // A client that has stopped reading would never let the write in progress, and so the call, end.
      if (IsBackedUp()) context_.TryCancel();
    }
    Pump();
  }

  [[nodiscard]] absl::Status Permit(absl::string_view partition) const override {
    return CheckPermission(context_, partition);
  }

 private:
  // So that clients which only open streams cannot keep a shim out.
  bool ReplaceSilentCall() {
    for (Call& call : listener_.calls_ | std::views::reverse) {
      if (!call.handler_ || call.status_ || call.has_spoken_) continue;
      call.Finish(absl::ResourceExhaustedError("this stream has said nothing, and another needs its place"));
      return true;
    }
    return false;
  }

  Completion* Start(Completion& completion) {
    ++operations_;
    return &completion;
  }

  Completion Then(void (Call::*step)(bool, Nanos)) {
    return [this, step](bool ok, Nanos now) {
      --operations_;
      (this->*step)(ok, now);
      // Not inside Finish, which the handler itself may be calling.
      if (status_) handler_.reset();
      if (open_) Pump();
      if (operations_ == 0 && !open_) listener_.calls_.erase(self_);
    };
  }

  // Starts whichever operations can start.
  void Pump() {
    if (!status_ && !reading_ && !input_ended_ && !IsBackedUp()) {
      reading_ = true;
      stream_.Read(&incoming_, Start(read_));
    }
    if (writing_) return;
    if (!queued_.empty()) {
      writing_ = true;
      const grpc::Slice slice(queued_.front());
      queued_bytes_ -= queued_.front().size();
      queued_.pop_front();
      stream_.Write(grpc::ByteBuffer(&slice, 1), Start(written_));
    } else if (status_) {
      open_ = false;
      stream_.Finish(ToGrpc(*status_), Start(finished_));
    }
  }

  void OnAccepted(bool ok, Nanos /*now*/) {
    if (!ok) return;
    open_ = true;
    if (listener_.stopping_) {
      Finish(Stopping());
      return;
    }
    if (listener_.calls_.size() > kMaxCalls && !ReplaceSilentCall()) {
      Finish(absl::ResourceExhaustedError(absl::StrCat("the core already serves ", kMaxCalls, " streams")));
    } else {
      handler_ = listener_.make_handler_(*this);
    }
    listener_.Listen();
  }

  void OnRead(bool ok, Nanos now) {
    grpc::Slice message;
    has_spoken_ = true;
    if (!status_ && ok && incoming_.DumpToSingleSlice(&message).ok()) {
      handler_->OnMessage({static_cast<const char*>(static_cast<const void*>(message.begin())), message.size()}, now);
    } else if (!status_) {
      input_ended_ = true;
      handler_->OnEndOfInput();
    }
    incoming_.Clear();
    reading_ = false;
  }

  void OnWritten(bool ok, Nanos /*now*/) {
    writing_ = false;
    if (ok) return;
    queued_.clear();
    Finish(absl::CancelledError("the client is gone"));
  }

  void OnFinished(bool /*ok*/, Nanos /*now*/) {}

  StreamListener& listener_;
  std::list<Call>::iterator self_;
  grpc::ServerContext context_;
  RawStream stream_;
  std::unique_ptr<StreamHandler> handler_;

  Completion accepted_ = Then(&Call::OnAccepted);
  Completion read_ = Then(&Call::OnRead);
  Completion written_ = Then(&Call::OnWritten);
  Completion finished_ = Then(&Call::OnFinished);
  int operations_ = 0;

  grpc::ByteBuffer incoming_;
  std::deque<std::string> queued_;
  size_t queued_bytes_ = 0;
  std::optional<absl::Status> status_;  // Set once the call is to end.
  bool open_ = false;                   // Accepted, and its status not yet handed to gRPC.
  bool reading_ = false;
  bool writing_ = false;
  bool input_ended_ = false;
  bool has_spoken_ = false;
};

StreamListener::StreamListener(RequestCall request, StreamHandlerFactory make_handler)
    : request_(std::move(request)), make_handler_(std::move(make_handler)) {
  Listen();
}

StreamListener::~StreamListener() = default;

void StreamListener::Listen() {
  calls_.emplace_front(*this);
  calls_.front().Await(calls_.begin());
}

void StreamListener::Stop() {
  stopping_ = true;
  for (Call& call : calls_) call.Finish(Stopping());
}

bool StreamListener::IsDone() const { return calls_.empty(); }

}  // namespace berth
