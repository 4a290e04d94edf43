#include "k8shim/client/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <utility>

#include "common/check.h"

namespace berth {
namespace {

// While it is corked, a socket gathers what is written. Failure only costs packets.
void SetCorked(curl_socket_t fd, bool corked) {
  const int value = corked ? 1 : 0;
  setsockopt(fd, IPPROTO_TCP, TCP_CORK, &value, sizeof value);
}

}  // namespace

Connection::Connection(EventLoop& loop, const Endpoint& endpoint, std::shared_ptr<const Credentials> identity,
                       Listener& listener)
    : loop_(loop),
      endpoint_(endpoint),
      identity_(std::move(identity)),
      listener_(listener),
      multi_(curl_multi_init()),
      // libcurl cannot ping while requests are in flight. This path is exempt from the server's throttling.
      probe_{.path = "/livez", .query = {{"exclude", "etcd"}}, .timeout = endpoint.options.probe_timeout},
      curl_timer_(loop),
      liveness_timer_(loop) {
  Check(multi_ != nullptr, "libcurl can make a multi handle");
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &OnSocketChange);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &OnTimeoutChange);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

Connection::~Connection() {
  while (!active_.empty()) Release(active_.begin()->first);
  curl_multi_cleanup(multi_);
}

void Connection::Start(uint64_t id, const ApiRequest& request, const std::string& authorization, bool stream) {
  if (load() == 0) {
    last_heard_ = EventLoop::Now();
    if (!liveness_timer_.pending()) liveness_timer_.Start(endpoint_.options.probe_after, [this] { CheckLiveness(); });
  }
  if (stream) {
    Check(stream_ == 0, "a connection carries one stream at a time");
    stream_ = id;
    stream_announced_ = false;
  }
  authorization_ = authorization;
  has_unsent_ = true;
  if (spare_.empty()) spare_.push_back(std::make_unique<CurlTransfer>(endpoint_, *identity_));
  CurlTransfer& transfer = *(active_[id] = std::move(spare_.back()));
  spare_.pop_back();
  transfer.Prepare(id, request, authorization, stream);
  Check(curl_multi_add_handle(multi_, transfer.handle()) == CURLM_OK, "libcurl takes a spare handle");
}

std::optional<ApiResult> Connection::Abort(uint64_t id, absl::string_view why) {
  const auto found = active_.find(id);
  if (found == active_.end()) return std::nullopt;
  ApiResult result = found->second->Failure(why);
  Release(id);
  return result;
}

void Connection::Release(uint64_t id) {
  auto entry = active_.extract(id);
  curl_multi_remove_handle(multi_, entry.mapped()->handle());
  spare_.push_back(std::move(entry.mapped()));
  if (id == stream_) stream_ = 0;
}

int Connection::OnSocketChange(CURL* /*handle*/, curl_socket_t fd, int what, void* self, void* /*socket_data*/) {
  auto* connection = static_cast<Connection*>(self);
  if (what == CURL_POLL_REMOVE) {
    connection->loop_.Unwatch(fd);
    if (connection->socket_ == fd) connection->socket_ = CURL_SOCKET_BAD;
    return 0;
  }
  connection->socket_ = fd;
  const EventLoop::Readiness wanted = {.read = (what & CURL_POLL_IN) != 0, .write = (what & CURL_POLL_OUT) != 0};
  connection->loop_.Watch(fd, wanted, [connection, fd](EventLoop::Readiness ready) {
    connection->Drive(fd, (ready.read ? CURL_CSELECT_IN : 0) | (ready.write ? CURL_CSELECT_OUT : 0));
  });
  return 0;
}

int Connection::OnTimeoutChange(CURLM* /*multi*/, long milliseconds, void* self) {
  auto* connection = static_cast<Connection*>(self);
  if (milliseconds < 0) {
    connection->curl_timer_.Cancel();
  } else {
    connection->curl_timer_.Start(absl::Milliseconds(milliseconds),
                                  [connection] { connection->Drive(CURL_SOCKET_TIMEOUT, 0); });
  }
  return 0;
}

void Connection::Drive(curl_socket_t fd, int events) {
  int count = 0;
  // libcurl writes the headers and the body of each request apart.
  const curl_socket_t corked = std::exchange(has_unsent_, false) ? socket_ : CURL_SOCKET_BAD;
  if (corked != CURL_SOCKET_BAD) SetCorked(corked, true);
  curl_multi_socket_action(multi_, fd, events, &count);
  if (corked != CURL_SOCKET_BAD) SetCorked(corked, false);

  // All that happened is gathered first, since the listener may change any of it.
  const uint64_t stream = stream_;
  const bool stream_is_open = stream != 0 && active_.at(stream)->StreamIsOpen();
  const bool announce = stream_is_open && !std::exchange(stream_announced_, true);
  const std::string piece = stream_is_open ? active_.at(stream)->TakeReceived() : "";
  std::vector<std::pair<uint64_t, ApiResult>> finished;
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    CurlTransfer& transfer = CurlTransfer::Of(message->easy_handle);
    if (transfer.id() == kProbeId) {
      last_probed_ = EventLoop::Now();
    } else {
      finished.emplace_back(transfer.id(), transfer.Result(message->data.result));
    }
    Release(transfer.id());
  }
  if (announce || !piece.empty() || !finished.empty()) last_heard_ = EventLoop::Now();

  // libcurl sets no new timeout if ours ran a moment too early for it.
  if (long milliseconds = -1; !curl_timer_.pending() && curl_multi_timeout(multi_, &milliseconds) == CURLM_OK) {
    OnTimeoutChange(multi_, milliseconds, this);
  }

  if (announce) listener_.OnData(stream, "");
  if (!piece.empty()) listener_.OnData(stream, piece);
  for (auto& [id, result] : finished) listener_.OnDone(id, std::move(result));
}

void Connection::CheckLiveness() {
  const ApiClientOptions& options = endpoint_.options;
  const bool probing = active_.contains(kProbeId);
  if (load() == 0 && !probing) return;
  const absl::Duration now = EventLoop::Now();
  const absl::Duration quiet_since = std::max(last_heard_, last_probed_);
  absl::Duration wait = quiet_since + (probing ? options.probe_timeout : options.probe_after) - now;
  const bool overdue = wait <= absl::ZeroDuration();
  if ((overdue && probing) || Silence() >= options.longest_silence) {
    GiveUp();
    return;
  }
  if (overdue) {
    last_probed_ = now;
    wait = options.probe_timeout;
    Start(kProbeId, probe_, authorization_, false);
  }
  liveness_timer_.Start(wait, [this] { CheckLiveness(); });
}

void Connection::GiveUp() {
  const std::string why =
      "the connection has been silent for " + absl::FormatDuration(absl::Floor(Silence(), absl::Seconds(1)));
  std::vector<std::pair<uint64_t, ApiResult>> failed;
  while (!active_.empty()) {
    const uint64_t id = active_.begin()->first;
    if (id != kProbeId) failed.emplace_back(id, active_.begin()->second->Failure(why));
    Release(id);
  }
  listener_.OnStalled();
  for (auto& [id, result] : failed) listener_.OnDone(id, std::move(result));
}

}  // namespace berth
