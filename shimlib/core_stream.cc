#include "shimlib/core_stream.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "shimlib/transport.h"
#include "shimlib/update_writer.h"

namespace berth {
namespace {

bool MeansSuperseded(const absl::Status& why) { return absl::IsAborted(why) || absl::IsFailedPrecondition(why); }

}  // namespace

CoreStream::CoreStream(Options options, Executor executor, StreamListener& listener)
    : options_(std::move(options)), executor_(std::move(executor)), listener_(listener) {
  Transport::Callbacks callbacks;
  callbacks.opened = [this](uint64_t stream) { executor_.post(WhileAlive([this, stream] { Open(stream); })); };
  callbacks.received = [this](uint64_t stream, std::string message) {
    executor_.post(WhileAlive([this, stream, message = std::move(message)] { Receive(stream, message); }));
  };
  callbacks.ended = [this](uint64_t stream, const absl::Status& why) {
    last_ended_stream_ = stream;
    executor_.post(WhileAlive([this, stream, why] { End(stream, why); }));
    return !MeansSuperseded(why);
  };
  transport_ = std::make_unique<Transport>(options_.address, options_.tls, std::move(callbacks));
}

CoreStream::~CoreStream() = default;

std::function<void()> CoreStream::WhileAlive(std::function<void()> task) {
  return [alive = std::weak_ptr(alive_), task = std::move(task)] {
    if (!alive.expired()) task();
  };
}

void CoreStream::Open(uint64_t stream) {
  if (stream <= last_ended_stream_) return;
  LogInfo("connected to the core at %s", options_.address);
  outage_logged_ = false;
  stream_ = stream;
  if (!options_.standby) Greet();
}

void CoreStream::TakeOver(absl::Time since) {
  if (!std::exchange(options_.standby, false)) return;
  options_.start_time = since;
  if (reachable()) Greet();
}

void CoreStream::Greet() {
  writer_ = std::make_unique<UpdateWriter>([this](std::string message) { Send(std::move(message)); },
                                           [this] { ScheduleFlush(); });
  v1::Hello hello;
  hello.set_partition(options_.partition);
  // A nanosecond more for each stream, so that a late Hello of our own earlier stream cannot end this one.
  hello.set_epoch(static_cast<uint64_t>(absl::ToUnixNanos(options_.start_time)) + stream_);
  hello.set_max_unconfirmed(options_.max_unconfirmed);
  hello.set_shim(options_.shim_name);
  hello.set_dry_run(options_.dry_run);
  in_snapshot_ = true;
  snapshot_bytes_ = 0;
  writer_->Add(std::move(hello));
  listener_.OnStreamOpened(*writer_);
  writer_->CompleteSnapshot();
  in_snapshot_ = false;
}

void CoreStream::Receive(uint64_t stream, const std::string& message) {
  if (stream <= last_ended_stream_) return;
  v1::Decisions decisions;
  if (!decisions.ParseFromString(message)) {
    LogError("a message from the core at %s does not parse; reconnecting", options_.address);
    transport_->Cancel(stream);
    return;
  }
  listener_.OnDecisions(decisions);
}

void CoreStream::End(uint64_t stream, const absl::Status& why) {
  if (stream == stream_ && writer_ != nullptr) {
    listener_.OnStreamClosed();
    writer_.reset();
  }
  if (MeansSuperseded(why)) {
    const char* what = options_.dry_run ? "this dry run must leave" : "a newer shim has taken over";
    listener_.OnSuperseded(
        absl::AbortedError(absl::StrCat(what, " partition \"", options_.partition, "\": ", why.message())));
  } else if (!std::exchange(outage_logged_, true)) {
    LogWarning("no stream to the core at %s, trying again: %s", options_.address, why.ToString());
  }
}

void CoreStream::Send(std::string message) {
  if (in_snapshot_) snapshot_bytes_ += message.size();
  if (transport_->Send(stream_, std::move(message)) > snapshot_bytes_ + options_.max_backlog_bytes) {
    LogWarning("the core at %s is not reading; a new snapshot will replace what waits for it", options_.address);
    transport_->Cancel(stream_);
  }
}

void CoreStream::ScheduleFlush() {
  if (in_snapshot_) return;
  pending_ = true;
  if (!std::exchange(flush_scheduled_, true)) executor_.post(WhileAlive([this] { FlushAndRest(); }));
}

void CoreStream::FlushAndRest() {
  flush_scheduled_ = std::exchange(pending_, false) && writer_ != nullptr;
  if (!flush_scheduled_) return;
  writer_->Flush();
  executor_.after(options_.batch_interval, WhileAlive([this] { FlushAndRest(); }));
}

}  // namespace berth
