#include "k8shim/client/curl_transfer.h"

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/check.h"
#include "k8shim/client/api_status.h"
#include "k8shim/client/server_url.h"

namespace berth {
namespace {

using CurlLong = long;

constexpr CurlLong kSmallestUploadBuffer = 16384;
constexpr CurlLong kKeepAliveSeconds = 15;

struct VerbInfo {
  const char* method;
  const char* content_type;
};
// In the order of Verb.
constexpr std::array<VerbInfo, 6> kVerbs = {{
    {"GET", "Content-Type:"},
    {"POST", "Content-Type: application/json"},
    {"PUT", "Content-Type: application/json"},
    {"DELETE", "Content-Type: application/json"},
    {"PATCH", "Content-Type: application/strategic-merge-patch+json"},
    {"PATCH", "Content-Type: application/merge-patch+json"},
}};

bool IsLoopback(const std::string& host) {
  return host == "localhost" || host == "::1" ||
         (absl::StartsWith(host, "127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace

Endpoint::Endpoint(const ClusterConfig& config, const ApiClientOptions& client_options)
    : server(config.server), options(client_options), base_url(server.url), headers({"Expect:"}) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  Check(started == CURLE_OK, "libcurl starts");
  const absl::StatusOr<ServerUrl> url = ServerUrl::Parse(server.url);
  Check(url.ok(), "the server's URL was checked when it was loaded");

  if (!server.tls_server_name.empty() && url->scheme == "https") {
    const HostPort named = {.host = server.tls_server_name, .port = url->address.port};
    base_url = absl::StrCat("https://", named.ToString(), url->path);
    connect_to = "::" + url->address.ToString();
    headers.push_back("Host: " + url->authority);
  }
  // As with kubectl, a SOCKS proxy resolves the name, and the environment's proxy is not for loopback.
  if (!server.proxy_url.empty() || options.direct || IsLoopback(url->address.host)) {
    proxy = absl::StrReplaceAll(server.proxy_url, {{"socks5://", "socks5h://"}});
  }
  for (const auto& [name, value] : config.user.impersonation) headers.push_back(absl::StrCat(name, ": ", value));
}

template <typename Value>
void CurlTransfer::Set(CURLoption option, Value value) {
  Check(curl_easy_setopt(handle_, option, value) == CURLE_OK, "libcurl has HTTP/2, TLS and the options that we set");
}

CurlTransfer::CurlTransfer(const Endpoint& endpoint, const Credentials& identity)
    : endpoint_(endpoint), handle_(curl_easy_init()) {
  Set(CURLOPT_PRIVATE, this);
  Set(CURLOPT_ERRORBUFFER, error_.data());
  Set(CURLOPT_WRITEFUNCTION, &OnBody);
  Set(CURLOPT_WRITEDATA, this);
  Set(CURLOPT_HEADERFUNCTION, &OnHeader);
  Set(CURLOPT_HEADERDATA, this);
  Set(CURLOPT_PREREQFUNCTION, &OnSend);
  Set(CURLOPT_PREREQDATA, this);

  Set(CURLOPT_NOSIGNAL, 1L);
  Set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise giving up on a request waits for its name lookup.
  Set(CURLOPT_HTTP_VERSION, CurlLong{CURL_HTTP_VERSION_2TLS});
  Set(CURLOPT_PIPEWAIT, CurlLong{absl::StartsWith(endpoint.base_url, "https:")});
  Set(CURLOPT_PATH_AS_IS, 1L);
  Set(CURLOPT_USERAGENT, endpoint.options.user_agent.c_str());
  Set(CURLOPT_UPLOAD_BUFFERSIZE, kSmallestUploadBuffer);
  Set(CURLOPT_CONNECTTIMEOUT_MS, CurlLong{absl::ToInt64Milliseconds(endpoint.options.connect_timeout)});
  Set(CURLOPT_TCP_KEEPALIVE, 1L);
  Set(CURLOPT_TCP_KEEPIDLE, kKeepAliveSeconds);
  Set(CURLOPT_TCP_KEEPINTVL, kKeepAliveSeconds);
  Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (endpoint.proxy) {
    Set(CURLOPT_PROXY, endpoint.proxy->c_str());
    Set(CURLOPT_NOPROXY, "");
  }
  if (!endpoint.connect_to.empty()) {
    Append(connect_to_, endpoint.connect_to.c_str());
    Set(CURLOPT_CONNECT_TO, connect_to_.get());
  }
  SetUpTls(identity);
}

CurlTransfer::~CurlTransfer() { curl_easy_cleanup(handle_); }

void CurlTransfer::SetUpTls(const Credentials& identity) {
  const ServerConfig& server = endpoint_.server;
  Set(CURLOPT_SSLVERSION, CurlLong{CURL_SSLVERSION_TLSv1_2});
  if (server.insecure_skip_tls_verify) {
    Set(CURLOPT_SSL_VERIFYPEER, 0L);
    Set(CURLOPT_SSL_VERIFYHOST, 0L);
  } else if (!server.ca_pem.empty()) {
    // The system's authorities would otherwise be trusted beside the cluster's.
    Set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
    Set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    SetBlob(CURLOPT_CAINFO_BLOB, server.ca_pem);
  }
  if (!identity.certificate_pem.empty()) {
    SetBlob(CURLOPT_SSLCERT_BLOB, identity.certificate_pem);
    SetBlob(CURLOPT_SSLKEY_BLOB, identity.key_pem);
    Set(CURLOPT_KEYPASSWD, "");  // OpenSSL must never ask a terminal for one.
  }
}

void CurlTransfer::SetBlob(CURLoption option, const std::string& text) {
  curl_blob blob = {.data = const_cast<char*>(text.data()), .len = text.size(), .flags = CURL_BLOB_NOCOPY};
  Set(option, &blob);
}

void CurlTransfer::Append(List& list, const char* line) { list.reset(curl_slist_append(list.release(), line)); }

CurlTransfer& CurlTransfer::Of(CURL* handle) {
  void* self = nullptr;
  curl_easy_getinfo(handle, CURLINFO_PRIVATE, &self);
  return *static_cast<CurlTransfer*>(self);
}

void CurlTransfer::Prepare(uint64_t id, const ApiRequest& request, const std::string& authorization, bool stream) {
  id_ = id;
  writes_ = request.verb != Verb::kGet;
  streaming_ = stream;
  sent_ = stream_open_ = false;
  received_.clear();
  error_.front() = '\0';

  std::string url = absl::StrCat(endpoint_.base_url, request.path, "?");
  for (const auto& [name, value] : request.query) {
    absl::StrAppend(&url, EscapeUrlPart(name), "=", EscapeUrlPart(value), "&");
  }
  if (request.timeout == absl::InfiniteDuration()) {
    url.pop_back();
  } else {
    absl::StrAppend(&url, "timeout=", std::max<int64_t>(absl::ToInt64Milliseconds(request.timeout), 1), "ms");
  }
  Set(CURLOPT_URL, url.c_str());

  const VerbInfo& verb = kVerbs.at(static_cast<size_t>(request.verb));
  if (writes_) {
    Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    Set(CURLOPT_POSTFIELDS, request.body.c_str());
  } else {
    Set(CURLOPT_HTTPGET, 1L);
  }
  Set(CURLOPT_CUSTOMREQUEST, verb.method);

  headers_.reset();
  Append(headers_, verb.content_type);
  Append(headers_, request.prefers_protobuf ? "Accept: application/vnd.kubernetes.protobuf, application/json"
                                            : "Accept: application/json");
  for (const std::string& header : endpoint_.headers) Append(headers_, header.c_str());
  if (!authorization.empty()) Append(headers_, ("Authorization: " + authorization).c_str());
  Set(CURLOPT_HTTPHEADER, headers_.get());
}

int CurlTransfer::StatusCode() const {
  CurlLong code = 0;
  curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &code);
  return static_cast<int>(code);
}

size_t CurlTransfer::OnHeader(const char* /*data*/, size_t /*size*/, size_t count, void* self) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  if (transfer.streaming_) transfer.stream_open_ = transfer.StatusCode() / 100 == 2;
  return count;
}

size_t CurlTransfer::OnBody(const char* data, size_t /*size*/, size_t count, void* self) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  if (transfer.received_.size() + count > transfer.endpoint_.options.max_answer_bytes) return 0;
  transfer.received_.append(data, count);
  return count;
}

// When a reused connection breaks, libcurl sends the request again. For a write that would hide that the first attempt
// may have committed.
int CurlTransfer::OnSend(void* self, const char* /*remote_ip*/, const char* /*local_ip*/, int /*remote_port*/,
                         int /*local_port*/) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  const bool again = std::exchange(transfer.sent_, true);
  return again && transfer.writes_ ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

std::string CurlTransfer::TakeReceived() { return std::exchange(received_, {}); }

ApiResult CurlTransfer::Result(CURLcode code) {
  if (code == CURLE_ABORTED_BY_CALLBACK) return Failure("the connection closed before the answer came");
  if (code == CURLE_WRITE_ERROR)
    return Failure(absl::StrCat("the answer exceeds ", endpoint_.options.max_answer_bytes >> 10, " KiB"));
  if (code != CURLE_OK) return Failure(error_.front() != '\0' ? error_.c_str() : curl_easy_strerror(code));
  if (StatusCode() == 0) return Failure("the answer had no status");

  ApiResult result = {.outcome = ApiResult::Outcome::kAnswered, .code = StatusCode(), .body = TakeReceived()};
  if (!result.ok()) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle_, CURLINFO_RETRY_AFTER, &seconds);
    if (seconds > 0) result.retry_after = absl::Seconds(seconds);
    ReadFailureBody(result);
  }
  return result;
}

ApiResult CurlTransfer::Failure(absl::string_view why) const {
  return {.outcome = sent_ ? ApiResult::Outcome::kNoAnswer : ApiResult::Outcome::kNotSent,
          .message = absl::StrCat(endpoint_.server.url, ": ", why)};
}

}  // namespace berth
