#include "k8shim/client/api_client.h"

#include <algorithm>
#include <list>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "k8shim/client/connection.h"
#include "k8shim/client/credential_source.h"

namespace berth {
namespace {

// Whenever a socket is readable, libcurl visits every request on it. Fewer to a connection would cost more in
// handshakes and system calls than that saves. The API server allows 100.
constexpr size_t kRequestsPerConnection = 64;
// Beyond this many, requests share the connections more densely.
constexpr size_t kMaxSharedConnections = 32;
// A connection that has been idle for long may have been dropped by a firewall without a word.
constexpr absl::Duration kLongestIdle = absl::Seconds(60);
constexpr absl::Duration kSweepInterval = absl::Seconds(5);

class PooledClient final : public ApiClient, private Connection::Listener {
 public:
  PooledClient(EventLoop& loop, ClusterConfig config, const ApiClientOptions& options)
      : loop_(loop),
        config_(std::move(config)),
        endpoint_(config_, options),
        credentials_(loop, config_, options.reread_credentials, [this](const auto& result) { OnPluginDone(result); }),
        sweep_timer_(loop) {}

  RequestId Send(ApiRequest request, Done done) override {
    return Stream(std::move(request), nullptr, std::move(done));
  }

  RequestId Stream(ApiRequest request, Data data, Done done) override {
    const RequestId id = ++last_id_;
    auto call = std::make_shared<Call>(loop_, data != nullptr);
    call->deadline.Start(request.timeout + endpoint_.options.timeout_grace, [this, id] { OnDeadline(id); });
    call->request = std::move(request);
    call->data = std::move(data);
    call->done = std::move(done);
    calls_.emplace(id, std::move(call));
    Dispatch(id, credentials_.Get());
    return id;
  }

  void Cancel(RequestId id) override {
    const auto entry = calls_.extract(id);
    if (entry && entry.mapped()->lane != nullptr) entry.mapped()->lane->connection->Abort(id, "cancelled");
  }

 private:
  struct Lane {
    std::unique_ptr<Connection> connection;
    bool for_streams = false;
    bool retired = false;  // It takes no more requests, and closes after its last.
  };

  struct Call {
    // A watch is open for minutes. Counted as an answer on its way, it would make the loop wait before every other.
    Call(EventLoop& event_loop, bool is_stream) : loop(event_loop), awaited(is_stream ? 0 : 1), deadline(event_loop) {
      loop.CountAwaited(awaited);
    }
    ~Call() {
      loop.CountAwaited(-awaited);
      if (awaited > 0) loop.NoteAnswerTime(EventLoop::Now() - start);
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    EventLoop& loop;
    int awaited;
    absl::Duration start = EventLoop::Now();
    ApiRequest request;
    Data data;
    Done done;
    Timer deadline;
    Lane* lane = nullptr;  // Null while it waits for credentials.
    CredentialSource::Shared credentials;
    std::optional<ApiResult> refusal;  // The first 401.
  };

  std::shared_ptr<Call> Find(RequestId id) const {
    const auto found = calls_.find(id);
    return found == calls_.end() ? nullptr : found->second;
  }

  void Dispatch(RequestId id, const CredentialSource::Shared& credentials) {
    const std::shared_ptr<Call> call = Find(id);
    if (!call) return;
    if (!credentials) {
      awaiting_plugin_.push_back(id);
    } else if (call->refusal && *call->credentials == *credentials) {
      Finish(id, *call->refusal);
    } else {
      const bool stream = call->data != nullptr;
      call->credentials = credentials;
      call->lane = &ChooseLane(credentials, stream);
      call->lane->connection->Start(id, call->request, credentials->authorization, stream);
    }
  }

  Lane& ChooseLane(const CredentialSource::Shared& credentials, bool stream) {
    if (identity_ != credentials) {
      if (identity_ &&
          (identity_->certificate_pem != credentials->certificate_pem || identity_->key_pem != credentials->key_pem)) {
        RetireLanes();
      }
      identity_ = credentials;
    }
    Lane* lightest = nullptr;
    size_t candidates = 0;
    for (Lane& lane : lanes_) {
      if (lane.retired || lane.for_streams != stream) continue;
      const size_t load = lane.connection->load();
      if (load < (stream ? 1 : kRequestsPerConnection)) return lane;
      ++candidates;
      if (lightest == nullptr || load < lightest->connection->load()) lightest = &lane;
    }
    if (!stream && lightest != nullptr && candidates >= kMaxSharedConnections) return *lightest;

    if (!sweep_timer_.pending()) sweep_timer_.Start(kSweepInterval, [this] { CloseUnusedLanes(); });
    Connection::Listener& listener = *this;
    return lanes_.emplace_back(Lane{.connection = std::make_unique<Connection>(loop_, endpoint_, credentials, listener),
                                    .for_streams = stream});
  }

  void RetireLanes() {
    for (Lane& lane : lanes_) lane.retired = true;
    sweep_timer_.Start(absl::ZeroDuration(), [this] { CloseUnusedLanes(); });
  }

  void CloseUnusedLanes() {
    lanes_.remove_if([](const Lane& lane) {
      return lane.connection->load() == 0 && (lane.retired || lane.connection->Silence() > kLongestIdle);
    });
    if (!lanes_.empty()) sweep_timer_.Start(kSweepInterval, [this] { CloseUnusedLanes(); });
  }

  void Finish(RequestId id, const ApiResult& result) {
    const auto entry = calls_.extract(id);
    if (entry && entry.mapped()->done) entry.mapped()->done(result);
  }

  void OnDeadline(RequestId id) {
    const std::shared_ptr<Call> call = Find(id);
    if (!call) return;
    const std::string why = "timed out after " + absl::FormatDuration(call->request.timeout);
    if (call->lane == nullptr) {
      Finish(id, {.message = why + " waiting for the exec plugin"});
    } else if (const std::optional<ApiResult> result = call->lane->connection->Abort(id, why)) {
      // A live server would have reported the timeout itself.
      if (call->lane->connection->Silence() >= call->request.timeout) RetireLanes();
      call->lane->retired = true;
      Finish(id, *result);
    }
  }

  void OnPluginDone(const absl::StatusOr<CredentialSource::Shared>& credentials) {
    for (const RequestId id : std::exchange(awaiting_plugin_, {})) {
      if (credentials.ok()) {
        Dispatch(id, *credentials);
      } else {
        Finish(id, {.message = std::string(credentials.status().message())});
      }
    }
  }

  void OnData(uint64_t id, absl::string_view piece) override {
    if (const std::shared_ptr<Call> call = Find(id)) call->data(piece);
  }

  void OnDone(uint64_t id, ApiResult result) override {
    const std::shared_ptr<Call> call = Find(id);
    if (!call) return;
    call->lane = nullptr;
    // A certificate and its key may have been read half-way through their rotation.
    if (result.outcome == ApiResult::Outcome::kNotSent && !config_.user.key_file.empty()) credentials_.DoubtFiles();
    if (result.code == http::kUnauthorized && !call->refusal) {
      call->refusal = std::move(result);
      credentials_.Refused(call->credentials);
      Dispatch(id, credentials_.Get());
    } else {
      Finish(id, result);
    }
  }

  // What stalls one connection has probably stalled the others, idle ones included.
  void OnStalled() override { RetireLanes(); }

  EventLoop& loop_;
  const ClusterConfig config_;
  const Endpoint endpoint_;
  CredentialSource credentials_;
  CredentialSource::Shared identity_;  // Has the certificate of every lane that is not retired.

  RequestId last_id_ = 0;
  absl::flat_hash_map<RequestId, std::shared_ptr<Call>> calls_;  // Shared, since a callback may cancel its own call.
  std::vector<RequestId> awaiting_plugin_;
  std::list<Lane> lanes_;  // After calls_, whose requests they point to.
  Timer sweep_timer_;
};

}  // namespace

std::unique_ptr<ApiClient> ApiClient::Create(EventLoop& loop, ClusterConfig config, const ApiClientOptions& options) {
  return std::make_unique<PooledClient>(loop, std::move(config), options);
}

}  // namespace berth
