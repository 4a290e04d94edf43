#include "core/rpc/schedule_handler.h"

#include <optional>

#include "common/logging.h"
#include "core/rpc/decisions_encoder.h"
#include "core/rpc/update_decoder.h"

namespace berth {
namespace {

class ScheduleHandler final : public StreamHandler, public Peer {
 public:
  ScheduleHandler(Host& host, Stream& stream) : host_(host), stream_(stream) {}
  ScheduleHandler(const ScheduleHandler&) = delete;
  ScheduleHandler& operator=(const ScheduleHandler&) = delete;
  ~ScheduleHandler() override { Detach(); }

  void OnMessage(absl::string_view message, Nanos now) override {
    google::protobuf::ArenaOptions options;
    options.start_block_size = options.max_block_size = size_t{64} << 10;
    google::protobuf::Arena arena(options);
    v1::Update& update = *google::protobuf::Arena::CreateMessage<v1::Update>(&arena);
    if (!update.ParseFromArray(message.data(), static_cast<int>(message.size()))) {
      End(absl::InvalidArgumentError("the message is not a berth.v1.Update, or has text that is not UTF-8"));
      return;
    }
    if (const absl::Status greeted = Greet(update, now); !greeted.ok()) {
      End(greeted);
      return;
    }
    Decisions decisions;
    if (update.has_configuration()) decisions.configuration_results = {Configure(update.configuration(), now)};
    Batch batch = decoder_.Decode(update, decisions.rejections);
    Send(std::move(decisions));
    host_.Apply(partition_, std::move(batch), now);
  }

  void OnEndOfInput() override {
    input_ended_ = true;
    if (partition_.empty()) End(absl::OkStatus());
  }

  void Send(Decisions decisions) override {
    for (std::string& message : EncodeDecisions(std::move(decisions))) stream_.Write(std::move(message));
  }

  [[nodiscard]] bool CanSend() const override { return !stream_.IsBackedUp(); }

  void OnIdle() override {
    if (input_ended_) End(absl::OkStatus());
  }

  void OnReplaced(absl::Status reason) override { End(reason); }

 private:
  absl::Status Greet(const v1::Update& update, Nanos now) {
    if (!partition_.empty()) {
      return update.has_hello() ? absl::InvalidArgumentError("hello: only a stream's first message may have one")
                                : absl::OkStatus();
    }
    const v1::Hello& hello = update.hello();
    ItemReader reader;
    const std::string name = hello.partition().empty() ? "default" : reader.Text("hello.partition", hello.partition());
    reader.Text("hello.shim", hello.shim());
    if (!reader.ok()) return absl::InvalidArgumentError(reader.problem());
    if (absl::Status permitted = stream_.Permit(name); !permitted.ok()) return permitted;
    const Session session{
        .epoch = hello.epoch(), .max_unconfirmed = hello.max_unconfirmed(), .dry_run = hello.dry_run()};
    absl::Status attached = host_.Attach(name, session, *this, now);
    if (!attached.ok()) return attached;
    partition_ = name;
    log_level_ = hello.epoch() == 0 ? LogLevel::kDebug : LogLevel::kInfo;
    Log(log_level_, "partition %s: shim \"%s\" connected with epoch %d", name, hello.shim(), hello.epoch());
    return attached;
  }

  ConfigurationResult Configure(const v1::Configuration& offered, Nanos now) {
    ConfigurationResult result = host_.Configure(partition_,
                                                 {.text = offered.queues_yaml(),
                                                  .last_accepted_text = offered.last_accepted_yaml(),
                                                  .settings = {offered.settings().begin(), offered.settings().end()},
                                                  .version = Shorten(offered.version()),
                                                  .read_error = Shorten(offered.read_error())},
                                                 now);
    if (!result.error.empty())
      LogWarning("partition %s: refused the shim's configuration: %s", partition_, result.error);
    return result;
  }

  void End(const absl::Status& status) {
    if (!status.ok()) LogWarning("ending a stream: %s", status.message());
    Detach();
    stream_.Finish(status);
  }

  void Detach() {
    if (partition_.empty()) return;
    Log(log_level_, "partition %s: a stream ended", partition_);
    host_.Detach(std::exchange(partition_, {}), *this);
  }

  Host& host_;
  Stream& stream_;
  UpdateDecoder decoder_;
  std::string partition_;  // Empty unless attached.
  LogLevel log_level_ = LogLevel::kDebug;
  bool input_ended_ = false;
};

}  // namespace

std::unique_ptr<StreamHandler> MakeScheduleHandler(Host& host, Stream& stream) {
  return std::make_unique<ScheduleHandler>(host, stream);
}

}  // namespace berth
