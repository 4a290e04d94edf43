#pragma once

#include <curl/curl.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "k8shim/client/api_client.h"
#include "k8shim/client/api_message.h"
#include "k8shim/client/cluster_config.h"
#include "k8shim/client/credentials.h"

namespace berth {

// What all of a client's requests share, in the form that libcurl takes.
struct Endpoint {
  Endpoint(const ClusterConfig& config, const ApiClientOptions& client_options);

  ServerConfig server;
  ApiClientOptions options;
  std::string base_url;
  std::string connect_to;            // Set if base_url has the name to verify instead of the real address.
  std::optional<std::string> proxy;  // Empty text for none, nullopt for the environment's.
  std::vector<std::string> headers;
};

// A libcurl handle that carries one request after another, since setting one up is costly.
class CurlTransfer {
 public:
  // Both must outlive this. Only the certificate and key of `identity` are used.
  CurlTransfer(const Endpoint& endpoint, const Credentials& identity);
  ~CurlTransfer();
  CurlTransfer(const CurlTransfer&) = delete;
  CurlTransfer& operator=(const CurlTransfer&) = delete;

  static CurlTransfer& Of(CURL* handle);
  [[nodiscard]] CURL* handle() const { return handle_; }
  [[nodiscard]] uint64_t id() const { return id_; }
  [[nodiscard]] bool streaming() const { return streaming_; }

  // `request` must stay as it is until the handle has left its multi handle.
  void Prepare(uint64_t id, const ApiRequest& request, const std::string& authorization, bool stream);

  // Whether a stream has had its 2xx headers. From then on, TakeReceived gives what has come since the last call.
  [[nodiscard]] bool StreamIsOpen() const { return stream_open_; }
  std::string TakeReceived();

  ApiResult Result(CURLcode code);
  // The result of a transfer that is given up now.
  [[nodiscard]] ApiResult Failure(absl::string_view why) const;

 private:
  using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  template <typename Value>
  void Set(CURLoption option, Value value);
  void SetBlob(CURLoption option, const std::string& text);
  void SetUpTls(const Credentials& identity);
  [[nodiscard]] int StatusCode() const;

  static void Append(List& list, const char* line);
  static size_t OnHeader(const char* data, size_t size, size_t count, void* self);
  static size_t OnBody(const char* data, size_t size, size_t count, void* self);
  static int OnSend(void* self, const char* remote_ip, const char* local_ip, int remote_port, int local_port);

  const Endpoint& endpoint_;
  CURL* handle_;
  List connect_to_{nullptr, curl_slist_free_all};
  List headers_{nullptr, curl_slist_free_all};
  std::string error_ = std::string(CURL_ERROR_SIZE, '\0');

  uint64_t id_ = 0;
  bool writes_ = false;
  bool streaming_ = false;
  bool sent_ = false;
  bool stream_open_ = false;
  std::string received_;
};

}  // namespace berth
