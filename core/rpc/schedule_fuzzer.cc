#include "berth/v1/scheduler.pb.h"
#include "common/check.h"
#include "common/fuzzing/script.h"
#include "common/fuzzing/target.h"
#include "core/rpc/schedule_handler.h"

namespace berth {
namespace {

struct Client final : Stream {
  void Write(std::string message) override { Check(v1::Decisions().ParseFromString(message), "an answer parses"); }
  [[nodiscard]] bool IsBackedUp() const override { return false; }
  void Finish(const absl::Status& /*status*/) override { finished = true; }

  bool finished = true;
};

}  // namespace

// A Hello begins a new call. The engine works after each message, so that it meets whatever was let in.
void Fuzz(absl::string_view input) {
  constexpr int kSlices = 5;
  events::Service history;
  Host host({}, &history);
  Client client;
  std::unique_ptr<StreamHandler> handler;
  Nanos now = 1000 * kSecond;
  for (const auto& message : ReadScript(input)) {
    if (client.finished || static_cast<const v1::Update&>(*message).has_hello()) {
      handler = nullptr;
      client.finished = false;
      handler = MakeScheduleHandler(host, client);
    }
    handler->OnMessage(message->SerializeAsString(), now);
    for (const Nanos pause : {kSecond, 40 * kSecond}) {
      for (int i = 0; i < kSlices && host.Work(now) <= now; ++i) {
      }
      now += pause;
    }
  }
}

}  // namespace berth
