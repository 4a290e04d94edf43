#include "k8shim/client/kubeconfig.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/host_port.h"
#include "common/logging.h"
#include "common/small_file.h"
#include "k8shim/client/api_message.h"
#include "k8shim/client/credential_files.h"
#include "k8shim/client/server_url.h"
#include "k8shim/client/yaml_fields.h"

namespace berth {
namespace {

namespace fs = std::filesystem;

constexpr absl::string_view kExecV1 = "client.authentication.k8s.io/v1";
constexpr absl::string_view kExecV1Beta1 = "client.authentication.k8s.io/v1beta1";

// A named cluster, user or context.
struct Entry {
  YamlFields fields;
  fs::path directory;  // Of the file that defines it.

  [[nodiscard]] std::string Path(absl::string_view key) const {
    const std::string path = fields.Text(key);
    return path.empty() ? path : (directory / path).string();
  }

  // From the file named by `key`, or from `key`-data.
  [[nodiscard]] std::string Pem(const std::string& key) const {
    const std::string data_key = key + "-data";
    std::string encoded = fields.Text(data_key);
    const std::string path = Path(key);
    if (!encoded.empty()) {
      if (!path.empty()) fields.Fail(key, absl::StrCat("cannot be given together with ", data_key));
      std::erase_if(encoded, absl::ascii_isspace);
      std::string pem;
      if (!absl::Base64Unescape(encoded, &pem) || !HoldsPem(pem)) fields.Fail(data_key, "is not base64 of PEM text");
      return pem;
    }
    if (path.empty()) return "";
    const absl::StatusOr<std::string> pem = ReadSmallFile(path);
    if (!pem.ok()) {
      fields.Fail(key, pem.status().message());
    } else if (!HoldsPem(*pem)) {
      fields.Fail(key, absl::StrCat(path, " holds no PEM text"));
    }
    return pem.value_or("");
  }
};

ServerConfig ReadServer(const Entry& cluster, bool has_client_certificate) {
  const YamlFields& fields = cluster.fields;
  ServerConfig server = {.url = std::string(absl::StripAsciiWhitespace(fields.Text("server"))),
                         .ca_pem = cluster.Pem("certificate-authority"),
                         .insecure_skip_tls_verify = fields.Flag("insecure-skip-tls-verify"),
                         .tls_server_name = fields.Text("tls-server-name"),
                         .proxy_url = fields.Text("proxy-url")};
  if (server.url.empty()) fields.Fail("server", "is missing");
  if (!absl::StrContains(server.url, "://")) {
    const bool tls = !server.ca_pem.empty() || server.insecure_skip_tls_verify || has_client_certificate;
    server.url.insert(0, tls ? "https://" : "http://");
  }
  if (const absl::StatusOr<ServerUrl> url = ServerUrl::Parse(server.url); url.ok()) {
    server.url = absl::StrCat(url->scheme, "://", url->authority, url->path);
  } else {
    fields.Fail("server", url.status().message());
  }
  if (server.insecure_skip_tls_verify && !server.ca_pem.empty()) {
    fields.Fail("insecure-skip-tls-verify", "cannot be given together with a certificate authority");
  }
  if (!HostPort::Parse(HostPort{.host = server.tls_server_name}.ToString()).ok()) {
    fields.Fail("tls-server-name", "is not a host name");
  }
  const auto proxy_is = [&](absl::string_view scheme) { return absl::StartsWith(server.proxy_url, scheme); };
  if (!server.proxy_url.empty() && !proxy_is("http://") && !proxy_is("https://") && !proxy_is("socks5://")) {
    fields.Fail("proxy-url", "must start with http://, https:// or socks5://");
  }
  return server;
}

ExecConfig ReadExec(const Entry& user, const Entry& cluster) {
  const YamlFields fields = user.fields.Mapping("exec");
  ExecConfig exec = {.api_version = fields.Text("apiVersion"),
                     .command = fields.Text("command"),
                     .args = fields.Texts("args"),
                     .install_hint = fields.Text("installHint"),
                     .provide_cluster_info = fields.Flag("provideClusterInfo")};
  if (exec.command.empty()) fields.Fail("command", "is missing");
  if (absl::StrContains(exec.command, '/')) exec.command = (user.directory / exec.command).string();
  if (exec.api_version != kExecV1 && exec.api_version != kExecV1Beta1) {
    fields.Fail("apiVersion", absl::StrCat("must be ", kExecV1, " or ", kExecV1Beta1));
  }
  const std::string mode = fields.Text("interactiveMode");
  if (mode != "Never" && mode != "IfAvailable" && !(mode.empty() && exec.api_version == kExecV1Beta1)) {
    fields.Fail("interactiveMode", "must be Never or IfAvailable: plugins run without a terminal");
  }
  for (const YamlFields& variable : fields.Mappings("env")) {
    const std::string& name = exec.env.emplace_back(variable.Text("name"), variable.Text("value")).first;
    if (name.empty() || absl::StrContains(name, '=')) variable.Fail("name", "is not the name of a variable");
  }
  for (const YamlFields& extension : cluster.fields.Mappings("extensions")) {
    if (extension.Text("name") == "client.authentication.k8s.io/exec") {
      exec.cluster_config_json = extension.Json("extension");
    }
  }
  return exec;
}

void ReadImpersonation(const YamlFields& fields, UserConfig& user) {
  const auto add = [&](absl::string_view key, const std::string& header, const std::string& value) {
    if (std::ranges::any_of(value, absl::ascii_iscntrl)) fields.Fail(key, "holds a control character");
    if (!value.empty()) user.impersonation.emplace_back("Impersonate-" + header, value);
  };
  add("as-uid", "Uid", fields.Text("as-uid"));
  for (const std::string& group : fields.Texts("as-groups")) add("as-groups", "Group", group);
  const YamlFields extra = fields.Mapping("as-user-extra");
  for (const std::string& key : extra.Keys()) {
    for (const std::string& value : extra.Texts(key)) add("as-user-extra", "Extra-" + EscapeUrlPart(key), value);
  }
  const std::string name = fields.Text("as");
  if (name.empty() && !user.impersonation.empty()) fields.Fail("as", "is needed with the other as- fields");
  add("as", "User", name);
}

void ReadTokens(const Entry& entry, UserConfig& user) {
  if (const std::string text = entry.fields.Text("token"); !text.empty()) {
    const absl::StatusOr<std::string> token = CleanToken(text);
    if (!token.ok()) entry.fields.Fail("token", token.status().message());
    user.token = token.value_or("");
  }
  user.token_file = entry.Path("tokenFile");
  if (!user.token_file.empty()) {
    const absl::StatusOr<std::string> token = ReadTokenFile(user.token_file);
    if (!token.ok() && user.token.empty()) entry.fields.Fail("tokenFile", token.status().message());
    user.token = token.value_or(user.token);
  }
}

UserConfig ReadUser(const Entry& entry, const Entry& cluster) {
  const YamlFields& fields = entry.fields;
  if (fields.Has("auth-provider")) fields.Fail("auth-provider", "is not supported; use an exec plugin instead");
  UserConfig user = {.certificate_pem = entry.Pem("client-certificate"),
                     .key_pem = entry.Pem("client-key"),
                     .certificate_file = entry.Path("client-certificate"),
                     .key_file = entry.Path("client-key")};
  if (user.certificate_pem.empty() != user.key_pem.empty()) {
    fields.Fail(user.key_pem.empty() ? "client-key" : "client-certificate",
                "is missing: certificate and key go together");
  }
  if (absl::StrContains(user.key_pem, "ENCRYPTED ") || absl::StrContains(user.key_pem, ",ENCRYPTED")) {
    fields.Fail("client-key", "is protected by a passphrase, which is not supported");
  }
  ReadTokens(entry, user);
  if (const std::string pair = absl::StrCat(fields.Text("username"), ":", fields.Text("password")); pair != ":") {
    if (!user.token.empty()) fields.Fail("username", "cannot be given together with a token");
    user.basic_auth = pair;
  }
  if (fields.Has("exec") && user.token.empty() && user.certificate_pem.empty() && user.basic_auth.empty()) {
    user.exec = ReadExec(entry, cluster);
  }
  ReadImpersonation(fields, user);
  return user;
}

// Several kubeconfig files as one. The first to define a name supplies that whole entry.
class MergedFiles {
 public:
  explicit MergedFiles(std::string context) : current_context_(std::move(context)) {}

  absl::Status Add(const std::string& path) {
    const absl::StatusOr<std::string> text = ReadSmallFile(path);
    if (!text.ok()) return {text.status().code(), absl::StrCat("kubeconfig: ", text.status().message())};
    const std::string prefix = absl::StrCat("kubeconfig ", path, ": ");
    const absl::StatusOr<YAML::Node> root = ParseYamlMapping(*text, prefix);
    if (!root.ok()) return root.status();
    std::error_code ignored;
    AddEntries(YamlFields(*root, prefix, status_), fs::absolute(path, ignored).parent_path());
    paths_.push_back(path);
    return status_;
  }

  [[nodiscard]] bool empty() const { return paths_.empty(); }

  absl::StatusOr<ClusterConfig> CurrentConfig() {
    const std::string origin = "kubeconfig " + absl::StrJoin(paths_, ":");
    if (current_context_.empty()) return absl::InvalidArgumentError(origin + ": current-context is not set");
    const Entry* context = Find("context", current_context_, origin);
    if (context == nullptr) return status_;
    const Entry* cluster = Find("cluster", context->fields.Text("cluster"), origin);
    if (cluster == nullptr) return status_;

    ClusterConfig config = {.origin = origin};
    const std::string user_name = context->fields.Text("user");
    if (const Entry* user = user_name.empty() ? nullptr : Find("user", user_name, origin)) {
      config.user = ReadUser(*user, *cluster);
    }
    config.server = ReadServer(*cluster, !config.user.certificate_pem.empty());
    if (std::string name = context->fields.Text("namespace"); !name.empty()) config.default_namespace = std::move(name);
    if (!status_.ok()) return status_;

    if (absl::StartsWith(config.server.url, "http://") && !user_name.empty()) {
      LogWarning("%s: the credentials of user \"%s\" are not sent, because %s is not https", origin, user_name,
                 config.server.url);
      config.user = {.impersonation = std::move(config.user.impersonation)};
    }
    return config;
  }

 private:
  using KindAndName = std::pair<std::string, std::string>;

  void AddEntries(const YamlFields& file, const fs::path& directory) {
    if (current_context_.empty()) current_context_ = file.Text("current-context");
    for (const std::string kind : {"cluster", "user", "context"}) {
      std::set<std::string> names;
      for (const YamlFields& item : file.Mappings(kind + "s")) {
        const std::string name = item.Text("name");
        if (!names.insert(name).second) item.Fail("name", absl::StrCat("\"", name, "\" is used twice"));
        entries_.emplace(KindAndName(kind, name), Entry{.fields = item.Mapping(kind), .directory = directory});
      }
    }
  }

  const Entry* Find(const std::string& kind, const std::string& name, const std::string& origin) {
    const auto found = entries_.find({kind, name});
    if (found != entries_.end()) return &found->second;
    status_.Update(absl::InvalidArgumentError(absl::StrCat(origin, ": there is no ", kind, " \"", name, "\"")));
    return nullptr;
  }

  absl::Status status_;
  std::vector<std::string> paths_;
  std::string current_context_;
  std::map<KindAndName, Entry> entries_;
};

absl::StatusOr<ClusterConfig> LoadInCluster(const ConfigSources& sources) {
  const auto refuse = [](absl::string_view why) {
    return absl::FailedPreconditionError(absl::StrCat("in-cluster credentials: ", why));
  };
  const std::string& host = sources.service_host;
  const absl::StatusOr<HostPort> address =
      HostPort::Parse(absl::StrCat(absl::StrContains(host, ':') ? "[" + host + "]" : host, ":", sources.service_port));
  if (!address.ok()) return refuse(absl::StrCat("KUBERNETES_SERVICE_HOST and _PORT: ", address.status().message()));

  const std::string token_file = sources.service_account_dir + "/token";
  const absl::StatusOr<std::string> token = ReadTokenFile(token_file);
  if (!token.ok()) return refuse(token.status().message());
  const std::string ca_file = sources.service_account_dir + "/ca.crt";
  const absl::StatusOr<std::string> ca = ReadSmallFile(ca_file);
  if (!ca.ok()) return refuse(ca.status().message());
  if (!HoldsPem(*ca)) return refuse(ca_file + " holds no PEM text");
  const std::string own_namespace = ReadSmallFile(sources.service_account_dir + "/namespace").value_or("default");

  return ClusterConfig{.server = {.url = "https://" + address->ToString(), .ca_pem = *ca},
                       .user = {.token = *token, .token_file = token_file},
                       .default_namespace = std::string(absl::StripAsciiWhitespace(own_namespace)),
                       .origin = "the pod's service account"};
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

ConfigSources ConfigSources::FromEnvironment(absl::string_view kubeconfig_flag) {
  ConfigSources sources = {.kubeconfig_flag = std::string(kubeconfig_flag),
                           .kubeconfig_variable = Variable("KUBECONFIG"),
                           .home = Variable("HOME"),
                           .service_host = Variable("KUBERNETES_SERVICE_HOST"),
                           .service_port = Variable("KUBERNETES_SERVICE_PORT")};
  if (std::string dir = Variable("BERTH_SERVICE_ACCOUNT_DIR"); !dir.empty())
    sources.service_account_dir = std::move(dir);
  return sources;
}

absl::StatusOr<ClusterConfig> LoadClusterConfig(const ConfigSources& sources) {
  MergedFiles files(sources.context);
  if (!sources.kubeconfig_flag.empty()) {
    if (absl::Status status = files.Add(sources.kubeconfig_flag); !status.ok()) return status;
  } else if (!sources.kubeconfig_variable.empty()) {
    for (const absl::string_view path : absl::StrSplit(sources.kubeconfig_variable, ':', absl::SkipEmpty())) {
      if (absl::Status status = files.Add(std::string(path)); !status.ok() && !absl::IsNotFound(status)) return status;
    }
    if (files.empty()) return absl::NotFoundError("no kubeconfig exists at KUBECONFIG=" + sources.kubeconfig_variable);
  } else if (std::error_code unreachable;
             !sources.home.empty() && fs::exists(sources.home + "/.kube/config", unreachable)) {
    if (absl::Status status = files.Add(sources.home + "/.kube/config"); !status.ok()) return status;
  }
  if (!files.empty()) return files.CurrentConfig();
  if (!sources.service_host.empty() && sources.context.empty()) return LoadInCluster(sources);
  return absl::NotFoundError(
      "no kubeconfig: pass --kubeconfig, set KUBECONFIG, create ~/.kube/config, or run in a pod with a service "
      "account");
}

}  // namespace berth
