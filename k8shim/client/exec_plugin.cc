#include "k8shim/client/exec_plugin.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/client/api_status.h"
#include "k8shim/client/credential_files.h"

namespace berth {
namespace {

void WriteCluster(const ExecConfig& exec, const ServerConfig& server, JsonWriter& json) {
  json.BeginObject().Key("server").String(server.url);
  if (!server.tls_server_name.empty()) json.Key("tls-server-name").String(server.tls_server_name);
  if (server.insecure_skip_tls_verify) json.Key("insecure-skip-tls-verify").Bool(true);
  if (!server.ca_pem.empty()) json.Key("certificate-authority-data").String(absl::Base64Escape(server.ca_pem));
  if (!server.proxy_url.empty()) json.Key("proxy-url").String(server.proxy_url);
  if (!exec.cluster_config_json.empty()) json.Key("config").Raw(exec.cluster_config_json);
  json.EndObject();
}

}  // namespace

Command ExecPluginCommand(const ExecConfig& exec, const ServerConfig& server) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String(exec.api_version).Key("kind").String("ExecCredential");
  json.Key("spec").BeginObject().Key("interactive").Bool(false);
  if (exec.provide_cluster_info) WriteCluster(exec, server, json.Key("cluster"));
  json.EndObject().EndObject();

  Command command = {.argv = {exec.command}, .env = exec.env, .timeout = exec.timeout};
  command.argv.insert(command.argv.end(), exec.args.begin(), exec.args.end());
  command.env.emplace_back("KUBERNETES_EXEC_INFO", json.Take());
  return command;
}

absl::StatusOr<ExecCredential> ParseExecCredential(const ExecConfig& exec, const std::string& output) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.parse(output).get(root) != simdjson::SUCCESS) return absl::InvalidArgumentError("its output is not JSON");
  if (TextAt(root, "/kind") != "ExecCredential" || TextAt(root, "/apiVersion") != exec.api_version) {
    return absl::InvalidArgumentError("its output is not an ExecCredential of apiVersion " + exec.api_version);
  }

  ExecCredential result = {
      .credentials = {.certificate_pem = std::string(TextAt(root, "/status/clientCertificateData")),
                      .key_pem = std::string(TextAt(root, "/status/clientKeyData"))}};
  Credentials& credentials = result.credentials;
  const bool has_certificate = !credentials.certificate_pem.empty() || !credentials.key_pem.empty();
  if (has_certificate && !(HoldsPem(credentials.certificate_pem) && HoldsPem(credentials.key_pem))) {
    return absl::InvalidArgumentError("status.clientCertificateData and status.clientKeyData must both be PEM text");
  }
  if (const absl::string_view text = TextAt(root, "/status/token"); !text.empty()) {
    const absl::StatusOr<std::string> token = CleanToken(text);
    if (!token.ok()) return token.status();
    credentials.authorization = "Bearer " + *token;
  } else if (!has_certificate) {
    return absl::InvalidArgumentError("its output has neither status.token nor a client certificate");
  }
  const absl::string_view expiry = TextAt(root, "/status/expirationTimestamp");
  if (!expiry.empty() && !absl::ParseTime(absl::RFC3339_full, expiry, &result.expiry, nullptr)) {
    return absl::InvalidArgumentError("status.expirationTimestamp is not an RFC 3339 time");
  }
  return result;
}

}  // namespace berth
