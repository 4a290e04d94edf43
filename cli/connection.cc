#include "cli/connection.h"

#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/small_file.h"
#include "k8shim/client/api_client.h"
#include "k8shim/client/json_splitters.h"
#include "k8shim/client/kubeconfig.h"
#include "k8shim/client/server_url.h"
#include "k8shim/translate/json.h"

namespace berth::cli {
namespace {

using k8shim::Json;
using k8shim::JsonDocument;

constexpr size_t kMaxLineBytes = size_t{4} << 20;

absl::StatusCode CodeOf(const ApiResult& result) {
  switch (result.code) {
    case 400:
    case 413:
    case 422:
      return absl::StatusCode::kInvalidArgument;
    case 401:
    case 403:
      return absl::StatusCode::kPermissionDenied;
    case 404:
      return absl::StatusCode::kNotFound;
    case 409:
      return absl::StatusCode::kAlreadyExists;
    default:
      return result.code == 0 || result.code == http::kTooManyRequests || result.code >= http::kServerError
                 ? absl::StatusCode::kUnavailable
                 : absl::StatusCode::kFailedPrecondition;
  }
}

absl::Status ApiFailure(const ApiResult& result) {
  if (result.code == 0) return {CodeOf(result), "cannot reach the API server: " + result.message};
  if (result.code == http::kUnauthorized)
    return {CodeOf(result), "the API server does not accept your credentials (Unauthorized)"};
  return {CodeOf(result), result.reason.empty() ? "the API server answered " + result.ToString() : result.message};
}

struct CoreAccess {
  std::string token;
  std::string authority;  // PEM.
};

absl::StatusOr<CoreAccess> ReadCoreAccess(const Arguments& arguments) {
  CoreAccess access{.token = arguments.Text("token")};
  for (const auto& [flag, text] :
       {std::pair("token-file", &access.token), {"certificate-authority", &access.authority}}) {
    if (!arguments.Has(flag)) continue;
    const absl::StatusOr<std::string> read = ReadSmallFile(arguments.Text(flag));
    if (!read.ok()) return absl::InvalidArgumentError(absl::StrCat("--", flag, ": ", read.status().message()));
    *text = *read;
  }
  return access;
}

class ClientConnection final : public Connection {
 public:
  ClientConnection(const Arguments& arguments, std::string core_url, absl::Duration timeout, CoreAccess access)
      : sources_(ConfigSources::FromEnvironment(arguments.Text("kubeconfig"))),
        core_url_(std::move(core_url)),
        timeout_(timeout),
        access_(std::move(access)),
        namespace_(arguments.Text("namespace")),
        partition_(arguments.Text("partition", "default")),
        service_(arguments.Text("service", "berth")),
        service_namespace_(arguments.Text("service-namespace", "berth-system")),
        service_port_(arguments.Text("service-port", "http")) {
    sources_.context = arguments.Text("context");
  }

  absl::StatusOr<std::string> Core(ApiRequest request) override {
    absl::StatusOr<ApiResult> result = CallCore(request);
    if (!result.ok()) return result.status();
    if (!result->ok()) return CoreFailure(request, *result);
    if (!JsonDocument(result->body).root().present()) return NotTheCore("its answer is not JSON");
    return std::move(result->body);
  }

  absl::StatusOr<std::string> Api(ApiRequest request) override {
    const absl::StatusOr<ApiClient*> client = ClientOfApi();
    if (!client.ok()) return client.status();
    ApiResult result = Call(**client, std::move(request));
    if (!result.ok()) return ApiFailure(result);
    return std::move(result.body);
  }

  absl::Status Watch(ApiRequest request, const std::function<bool(absl::string_view)>& line) override {
    const absl::StatusOr<ApiClient*> client = ClientOfApi();
    if (!client.ok()) return client.status();
    bool wanted = true;
    LineSplitter lines(kMaxLineBytes, [&](absl::string_view text, bool /*whole*/) { wanted = wanted && line(text); });
    const ApiResult result = Call(**client, std::move(request), [&](absl::string_view piece) {
      lines.Feed(piece);
      return wanted;
    });
    return result.ok() || !wanted ? absl::OkStatus() : ApiFailure(result);
  }

  absl::StatusOr<std::string> Namespace() override {
    if (!namespace_.empty()) return namespace_;
    if (Config().ok()) return Config()->default_namespace;
    const bool asked_for = !sources_.kubeconfig_flag.empty() || !sources_.context.empty();
    if (!core_url_.empty() && !asked_for) return std::string("default");
    return ConfigFailure();
  }

  [[nodiscard]] const std::string& partition() const override { return partition_; }

 private:
  // False for no more.
  using Data = std::function<bool(absl::string_view)>;

  const absl::StatusOr<ClusterConfig>& Config() {
    if (!config_) config_ = LoadClusterConfig(sources_);
    return *config_;
  }

  absl::Status ConfigFailure() { return absl::FailedPreconditionError(Config().status().message()); }

  std::unique_ptr<ApiClient> CreateClient(ClusterConfig config) {
    return ApiClient::Create(loop_, std::move(config), {.user_agent = "kubectl-berth"});
  }

  absl::StatusOr<ApiClient*> ClientOfApi() {
    if (!Config().ok()) return ConfigFailure();
    if (api_ == nullptr) api_ = CreateClient(*Config());
    return api_.get();
  }

  absl::StatusOr<ApiResult> CallCore(const ApiRequest& request) {
    absl::StatusOr<ApiResult> result = TryCore(request);
    const bool wants_token = result.ok() && result->code == http::kUnauthorized &&
                             JsonDocument(result->body).root()["status_code"].present();
    if (!wants_token || !access_.token.empty()) return result;
    if (absl::Status found = FindToken(); !found.ok()) return found;
    core_ = nullptr;
    return TryCore(request);
  }

  absl::Status FindToken() {
    const std::string advice = "the core needs a token: give --token-file or --token";
    if (!core_url_.empty()) return absl::PermissionDeniedError(advice);
    const std::string name = absl::StrCat(absl::StripPrefix(service_, "https:"), "-token");
    const auto secret = Api({.path = ApiPath({"api", "v1", "namespaces", service_namespace_, "secrets", name})});
    const JsonDocument document(secret.value_or(""));
    if (absl::Base64Unescape(document.root()["data"]["token"].Text(), &access_.token) && !access_.token.empty()) {
      return absl::OkStatus();
    }
    return absl::PermissionDeniedError(absl::StrCat(advice, ". The Secret ", service_namespace_, "/", name,
                                                    " gave none", secret.ok() ? "" : ": ", secret.status().message()));
  }

  // The only place that knows the way to the core.
  absl::StatusOr<ApiResult> TryCore(ApiRequest request) {
    if (core_url_.empty()) {
      if (!Config().ok()) return ConfigFailure();
      request.path = absl::StrCat(ApiPath({"api", "v1", "namespaces", service_namespace_, "services", service_}), ":",
                                  EscapeUrlPart(service_port_), "/proxy", request.path);
    }
    if (core_ == nullptr) {
      ClusterConfig config = core_url_.empty() ? *Config() : ClusterConfig{.server = {core_url_, access_.authority}};
      // The first of the file's tokens, as one more header: Authorization is the API server's.
      const absl::string_view lines = absl::StripAsciiWhitespace(access_.token);
      const absl::string_view token = lines.substr(0, lines.find_first_of("\r\n"));
      if (!token.empty()) config.user.impersonation.emplace_back("X-Berth-Token", token);
      core_ = CreateClient(std::move(config));
    }
    return Call(*core_, std::move(request));
  }

  // The timeout of a stream ends when it starts.
  ApiResult Call(ApiClient& client, ApiRequest request, const Data& data = nullptr) {
    std::optional<ApiResult> result;
    const auto finish = [&](const ApiResult& ending) {
      if (result) return;
      result = ending;
      loop_.Stop();
    };
    Timer deadline(loop_);
    deadline.Start(timeout_, [&] {
      finish({.message = absl::StrCat("no answer within ", absl::FormatDuration(timeout_), " (--request-timeout)")});
    });
    const auto take = [&](absl::string_view piece) {
      deadline.Cancel();
      if (!data(piece)) finish({});
    };
    // The core refuses parameters that it does not know, and the proxy would pass ?timeout= on.
    request.timeout = absl::InfiniteDuration();
    const ApiClient::RequestId id =
        data ? client.Stream(std::move(request), take, finish) : client.Send(std::move(request), finish);
    loop_.Run();
    client.Cancel(id);
    return *std::move(result);
  }

  [[nodiscard]] std::string Where() const {
    return core_url_.empty() ? absl::StrCat("Service ", service_namespace_, "/", service_) : core_url_;
  }

  [[nodiscard]] absl::Status NotTheCore(absl::string_view why) const {
    return absl::FailedPreconditionError(absl::StrCat(Where(), " is not the --http address of berth-core, or the core ",
                                                      "is older than this plugin: ", why));
  }

  absl::Status CoreFailure(const ApiRequest& request, const ApiResult& result) {
    const JsonDocument body(result.body);
    if (body.root()["status_code"].present()) {
      const absl::string_view message = body.root()["message"].Text();
      const bool no_partition = message == "Partition not found" || absl::StartsWith(message, "There is no partition");
      return no_partition ? NoSuchPartition() : absl::Status(CodeOf(result), message);
    }
    if (core_url_.empty() && (result.code == 0 || body.root()["kind"].Text() == "Status")) return ProxyFailure(result);
    if (result.code == 0) {
      return absl::UnavailableError(absl::StrCat("cannot reach the core: ", result.message,
                                                 ". --server must be the --http address of berth-core."));
    }
    if (result.code == http::kTooLarge || result.code == http::kTooManyRequests || result.code >= http::kServerError)
      return {CodeOf(result), absl::StrCat("the core at ", Where(), " answered ", result.ToString())};
    return NotTheCore(absl::StrCat(request.path, " got ", result.ToString()));
  }

  [[nodiscard]] absl::Status ProxyFailure(const ApiResult& result) const {
    if (result.code == 0 || result.code == http::kUnauthorized) return ApiFailure(result);
    if (result.code == http::kForbidden) {
      return absl::PermissionDeniedError(absl::StrCat(result.message, ". To reach the core you need that right on \"",
                                                      service_, ":", service_port_, "\", or else --server URL."));
    }
    if (result.code == http::kNotFound) {
      return absl::FailedPreconditionError(
          absl::StrCat("there is no ", Where(), ". Name the Service of berth-core with --service and ",
                       "--service-namespace, or give the core's address with --server URL."));
    }
    return {CodeOf(result), absl::StrCat("cannot reach the core through ", Where(), ": ", result.message,
                                         ". Check that berth-core is ready, and --service-port.")};
  }

  absl::Status NoSuchPartition() {
    const absl::StatusOr<ApiResult> result = CallCore({.path = ApiPath({"ws", "v1", "partitions"})});
    const JsonDocument partitions(result.ok() ? result->body : "");
    std::vector<absl::string_view> names;
    for (const Json each : partitions.root().Items()) names.push_back(each["name"].Text());
    return absl::FailedPreconditionError(absl::StrCat(
        "the core has no partition \"", partition_, "\". ",
        names.empty() ? "No shim has connected to it yet." : "Choose with --partition: " + absl::StrJoin(names, ", ")));
  }

  ConfigSources sources_;
  const std::string core_url_;  // Empty for the proxy.
  const absl::Duration timeout_;
  CoreAccess access_;
  const std::string namespace_;
  const std::string partition_;
  const std::string service_;
  const std::string service_namespace_;
  const std::string service_port_;

  std::optional<absl::StatusOr<ClusterConfig>> config_;
  EventLoop loop_;
  std::unique_ptr<ApiClient> api_;
  std::unique_ptr<ApiClient> core_;
};

}  // namespace

std::vector<Flag> Connection::Flags() {
  return {{"namespace", 'n', "NAME", "The namespace. Without it, the context's."},
          {"kubeconfig", 0, "FILE", "Without it: $KUBECONFIG, then ~/.kube/config."},
          {"context", 0, "NAME", "The kubeconfig's context. Without it, the current one."},
          {"server", 's', "URL", "The core's --http address. Without it, the API server's proxy to the Service."},
          {"service", 0, "NAME", "The core's Service (berth)."},
          {"service-namespace", 0, "NAME", "That Service's namespace (berth-system)."},
          {"service-port", 0, "PORT", "Its port, by name or number (http)."},
          {"token-file", 0, "FILE", "Holds the core's token. Through the proxy, the Secret <service>-token is tried."},
          {"token", 0, "TOKEN", "The core's token itself, which other users of this machine can see."},
          {"certificate-authority", 0, "FILE", "The PEM authority of an https --server."},
          {"partition", 0, "NAME", "This cluster's name in the core (default)."},
          {"request-timeout", 0, "DURATION", "How long to wait for each answer (30s). 0 is for ever."}};
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const Arguments& arguments) {
  for (const char* name : {"server", "service", "service-namespace", "service-port", "partition"}) {
    if (arguments.Has(name) && arguments.Text(name).empty())
      return absl::InvalidArgumentError(absl::StrCat("--", name, " must not be empty"));
  }
  const absl::StatusOr<absl::Duration> timeout = arguments.Duration("request-timeout", absl::Seconds(30));
  if (!timeout.ok()) return timeout.status();
  const absl::StatusOr<CoreAccess> access = ReadCoreAccess(arguments);
  if (!access.ok()) return access.status();
  std::string server = arguments.Text("server");
  if (!server.empty()) {
    const absl::StatusOr<ServerUrl> url =
        ServerUrl::Parse(absl::StrContains(server, "://") ? server : "http://" + server);
    if (!url.ok()) return absl::InvalidArgumentError(absl::StrCat("--server: ", url.status().message()));
    server = absl::StrCat(url->scheme, "://", url->authority, url->path);
  }
  return std::make_unique<ClientConnection>(
      arguments, std::move(server), *timeout == absl::ZeroDuration() ? absl::InfiniteDuration() : *timeout, *access);
}

}  // namespace berth::cli
