#include "common/check.h"
#include "common/fuzzing/script.h"
#include "common/fuzzing/target.h"
#include "core/si/adapter.h"

namespace berth {
namespace {

struct Call final : Stream {
  void Write(std::string /*message*/) override {}
  [[nodiscard]] bool IsBackedUp() const override { return false; }
  void Finish(const absl::Status& /*status*/) override {}
};

SiMethod MethodOf(const google::protobuf::Message& request) {
  if (request.GetDescriptor() == si::v1::NodeRequest::descriptor()) return SiMethod::kNode;
  const bool is_application = request.GetDescriptor() == si::v1::ApplicationRequest::descriptor();
  return is_application ? SiMethod::kApplication : SiMethod::kAllocation;
}

}  // namespace

// Each request is a call of its own, and the engine works after it.
void Fuzz(absl::string_view input) {
  constexpr int kSlices = 5;
  Host host({});
  SiAdapter adapter(host);
  Nanos now = 1000 * kSecond;
  for (const auto& request : ReadScript(input)) {
    now += 40 * kSecond;
    if (const auto* registration = dynamic_cast<const si::v1::RegisterResourceManagerRequest*>(request.get())) {
      adapter.Register(*registration, now).IgnoreError();
      continue;
    }
    Call call;
    const std::unique_ptr<StreamHandler> handler = adapter.HandlersOf(MethodOf(*request))(call);
    handler->OnMessage(request->SerializeAsString(), now);
    for (int i = 0; i < kSlices && host.Work(now) <= now; ++i) {
    }
  }
}

}  // namespace berth
