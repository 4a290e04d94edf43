#include "k8shim/migration/pod_caller.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <cstdint>
#include <list>
#include <utility>

#include "k8shim/client/api_client.h"
#include "k8shim/client/event_loop.h"

namespace berth::k8shim::migration {
namespace {

constexpr size_t kMaxAnswerBytes = size_t{16} << 10;

class HttpPodCaller final : public PodCaller {
 public:
  explicit HttpPodCaller(EventLoop& loop) : loop_(loop) {}

  void Call(PodCall call, Done done) override {
    if (!IsPodAddress(call.address.host)) {
      loop_.Post([done = std::move(done)] { done({.message = "the pod has no usable IP address"}); });
      return;
    }
    const ApiClientOptions options = {.connect_timeout = call.timeout,
                                      .timeout_grace = absl::ZeroDuration(),
                                      // A pod has no route to probe.
                                      .probe_after = 2 * call.timeout,
                                      .max_answer_bytes = kMaxAnswerBytes,
                                      .direct = true};
    ClusterConfig pod = {.server = {.url = "http://" + call.address.ToString()}, .user = {.token = call.secret}};
    const auto client = clients_.insert(clients_.end(), ApiClient::Create(loop_, std::move(pod), options));
    (*client)->Send({.verb = Verb::kPost, .path = call.path, .body = std::move(call.body), .timeout = call.timeout},
                    [this, client, done = std::move(done)](const ApiResult& result) {
                      loop_.Post([this, client] { clients_.erase(client); });
                      done(result);
                    });
  }

 private:
  EventLoop& loop_;
  std::list<std::unique_ptr<ApiClient>> clients_;
};

}  // namespace

std::unique_ptr<PodCaller> PodCaller::Create(EventLoop& loop) { return std::make_unique<HttpPodCaller>(loop); }

bool IsPodAddress(const std::string& text) {
  if (text.find('\0') != std::string::npos) return false;
  if (in_addr v4{}; inet_pton(AF_INET, text.c_str(), &v4) == 1) {
    constexpr uint32_t kLinkLocalPrefix = 0xa9fe;
    const uint32_t number = ntohl(v4.s_addr);
    return number != INADDR_ANY && number >> 16 != kLinkLocalPrefix && !IN_MULTICAST(number);
  }
  in6_addr v6{};
  return inet_pton(AF_INET6, text.c_str(), &v6) == 1 && !IN6_IS_ADDR_UNSPECIFIED(&v6) && !IN6_IS_ADDR_LINKLOCAL(&v6) &&
         !IN6_IS_ADDR_MULTICAST(&v6) && !IN6_IS_ADDR_V4MAPPED(&v6);
}

}  // namespace berth::k8shim::migration
