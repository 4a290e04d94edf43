#include "k8shim/client/kubeconfig.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "k8shim/client/scripted_server.h"

namespace berth {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

const std::string kPem = "-----BEGIN X-----\nAAAA\n-----END X-----\n";
const std::string kPemData = absl::Base64Escape(kPem);
const std::string kServer = "server: 'https://a.test'";
const std::string kExec = "exec: {apiVersion: client.authentication.k8s.io/v1, ";

std::string Text(const std::string& cluster, const std::string& user) {
  return "current-context: x\ncontexts:\n- name: x\n  context: {cluster: c, user: u}\n"
         "clusters:\n- name: c\n  cluster: {" +
         cluster + "}\nusers:\n- name: u\n  user: {" + user + "}\n";
}

absl::StatusOr<ClusterConfig> Load(const std::string& text) {
  return LoadClusterConfig({.kubeconfig_flag = WriteTestFile("one/config", text)});
}

std::string Directory(const std::string& path) { return std::filesystem::path(path).parent_path(); }

TEST(KubeconfigTest, ReadsEveryWayOfWritingTheSameFile) {
  const std::string plain = Text(kServer, "token: t");
  std::string utf16 = "\xff\xfe";
  for (const char c : plain) utf16 += {c, '\0'};
  const std::string json =
      "{\n\t\"current-context\":\"x\",\n\t\"contexts\":[{\"name\":\"x\",\"context\":{\"cluster\":\"c\",\"user\":\"u\"}}"
      "],\n"
      R"("clusters":[{"name":"c","cluster":{"server":"https:\/\/a.test"}}],"users":[{"name":"u","user":{"token":"t"}}]})";
  const std::vector<std::string> texts = {
      plain,
      "\uFEFF" + absl::StrReplaceAll(plain, {{"\n", "\r\n"}}),
      absl::StrReplaceAll(plain, {{"\n", "\r"}}),
      utf16,
      "---\n# A comment.\npreferences: {}\nkind: Config\n" + Text(kServer + ", extensions: null", "token: \"t\\n\""),
      "base: &base {token: other, tokenFile: null}\nsite: &site {" + kServer + "}\n" +
          Text("<<: [*site]", "<<: *base, token: t"),
      json,
  };
  for (const std::string& text : texts) {
    const absl::StatusOr<ClusterConfig> config = Load(text);
    ASSERT_TRUE(config.ok()) << config.status() << "\n" << text;
    EXPECT_EQ(config->server.url, "https://a.test");
    EXPECT_EQ(config->user.token, "t");
  }
}

TEST(KubeconfigTest, ReadsTheServer) {
  const ServerConfig server = Load(Text("server: '[::1]:6443/k8s/c-1/', tls-server-name: api.test, "
                                        "proxy-url: 'socks5://p.test', certificate-authority-data: " +
                                            kPemData,
                                        ""))
                                  .value()
                                  .server;
  EXPECT_EQ(server.url, "https://[::1]:6443/k8s/c-1");
  EXPECT_EQ(server.ca_pem, kPem);
  EXPECT_EQ(server.tls_server_name, "api.test");
  EXPECT_EQ(server.proxy_url, "socks5://p.test");
  EXPECT_FALSE(server.insecure_skip_tls_verify);
}

TEST(KubeconfigTest, ReadsAPlugin) {
  const std::string extension =
      ", extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [1, '1', true, 0.5, null]}}]";
  const std::string plugin = kExec + "interactiveMode: Never, args: [a b, 2], env: [{name: K, value: v}], command: ";
  const ExecConfig exec = Load(Text(kServer + extension, plugin + "bin/login}")).value().user.exec.value();
  EXPECT_EQ(exec.command, Directory(WriteTestFile("one/x", "")) + "/bin/login");
  EXPECT_THAT(exec.args, ElementsAre("a b", "2"));
  EXPECT_THAT(exec.env, ElementsAre(Pair("K", "v")));
  EXPECT_EQ(exec.cluster_config_json, R"({"a":[1,"1",true,0.5,null]})");
  EXPECT_EQ(Load(Text(kServer, plugin + "login}")).value().user.exec.value().command, "login");
  EXPECT_FALSE(Load(Text(kServer, plugin + "login}, token: t")).value().user.exec.has_value());
}

TEST(KubeconfigTest, ReadsImpersonation) {
  EXPECT_THAT(Load(Text(kServer, "as: ann, as-uid: 7, as-groups: [g, h], as-user-extra: {a/b: [v]}"))
                  .value()
                  .user.impersonation,
              UnorderedElementsAre(Pair("Impersonate-User", "ann"), Pair("Impersonate-Uid", "7"),
                                   Pair("Impersonate-Group", "g"), Pair("Impersonate-Group", "h"),
                                   Pair("Impersonate-Extra-a%2Fb", "v")));
}

TEST(KubeconfigTest, SendsNoSecretWithoutTls) {
  EXPECT_EQ(Load(Text("server: 'http://a.test'", "token: t")).value().user.token, "");
}

TEST(KubeconfigTest, NamesEachFaultButNoSecret) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "current-context is not set"},
      {"SECRET", "not a YAML or JSON mapping"},
      {"a: b\nusers: [SECRET", "line "},
      {std::string(100'000, '['), "line "},
      {"current-context: y", "no context \"y\""},
      {"users: SECRET", "users: must be a list"},
      {"users: [{name: u}, {name: u}]", "users[1].name: \"u\" is used twice"},
      {absl::StrReplaceAll(Text(kServer, ""), {{"user: u", "user: v"}}), "no user \"v\""},
      {Text("", ""), "clusters[0].cluster.server: is missing"},
      {Text("server: 'ftp://a.test'", ""), "server: must start with"},
      {Text("server: 'https://me:SECRET@a.test'", ""), "server: must be a URL with no user"},
      {Text("server: 'https://a.test:99999'", ""), "0 to 65535"},
      {Text(kServer + ", insecure-skip-tls-verify: maybe", ""), "must be true or false"},
      {Text(kServer + ", insecure-skip-tls-verify: true, certificate-authority-data: " + kPemData, ""), "together"},
      {Text(kServer + ", certificate-authority: none.crt", ""), "one/none.crt: No such file"},
      {Text(kServer + ", certificate-authority: config", ""), "holds no PEM"},
      {Text(kServer + ", tls-server-name: a/b", ""), "tls-server-name"},
      {Text(kServer + ", proxy-url: SECRET", ""), "proxy-url"},
      {Text(kServer, "token: [SECRET]"), "users[0].user.token: must be text"},
      {Text(kServer, "token: SECRET, token: SECRET2"), "token: is given twice"},
      {Text(kServer, R"(token: "SECRET\r\nA: b")"), "line break"},
      {Text(kServer, "token: SECRET, username: a"), "together with a token"},
      {Text(kServer, "tokenFile: none"), "tokenFile: cannot read"},
      {Text(kServer, "client-key-data: SECRET!"), "client-key-data: is not base64"},
      {Text(kServer, "client-certificate-data: " + kPemData), "client-key: is missing"},
      {Text(kServer, "auth-provider: {name: oidc}"), "auth-provider: is not supported"},
      {Text(kServer, "as-groups: [g]"), "as: is needed"},
      {Text(kServer, R"(as: "a\nb")"), "control character"},
      {Text(kServer, "exec: {command: a, apiVersion: v1}"), "exec.apiVersion"},
      {Text(kServer, kExec + "interactiveMode: Never}"), "exec.command: is missing"},
      {Text(kServer, kExec + "command: a}"), "exec.interactiveMode"},
      {Text(kServer, kExec + "command: a, interactiveMode: Always}"), "without a terminal"},
      {Text(kServer, "<<: &self {<<: *self}"), "merges more than"},
      {Text(kServer + ", extensions: [{name: client.authentication.k8s.io/exec, extension: &e [*e]}]",
            kExec + "command: a, interactiveMode: Never}"),
       "64 levels"},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_THAT(Load(text).status().ToString(),
                AllOf(HasSubstr("one/config"), HasSubstr(want), Not(HasSubstr("SECRET"))));
  }
}

TEST(KubeconfigTest, TheFirstFileToDefineANameSuppliesAllOfIt) {
  WriteTestFile("first/token", " from-file\n");
  WriteTestFile("second/ca.crt", kPem);
  const std::string first = WriteTestFile("first/config", "users: [{name: u, user: {token: t, tokenFile: token}}]");
  const std::string second =
      WriteTestFile("second/config", Text(kServer + ", certificate-authority: ca.crt", "as: ann"));
  const std::string third = WriteTestFile("third/config", "current-context: other");
  const std::string list = first + ".missing::" + first + ":" + second + ":" + third;
  const ClusterConfig config = LoadClusterConfig({.kubeconfig_variable = list}).value();
  EXPECT_EQ(config.user.token, "from-file");
  EXPECT_THAT(config.user.impersonation, testing::IsEmpty());
  EXPECT_EQ(config.server.ca_pem, kPem);

  WriteTestFile("third/config", "[");
  EXPECT_THAT(LoadClusterConfig({.kubeconfig_variable = list}).status().ToString(), HasSubstr(third));
}

TEST(KubeconfigTest, TriesSourcesInOrderAndNeverFallsBackFromANamedOne) {
  WriteTestFile("account/ca.crt", kPem);
  WriteTestFile("account/namespace", "batch");
  ConfigSources sources = {
      .kubeconfig_flag = WriteTestFile("flag", Text(kServer, "token: flag")),
      .kubeconfig_variable = WriteTestFile("variable", Text(kServer, "token: variable")),
      .home = Directory(Directory(WriteTestFile("home/.kube/config", Text(kServer, "token: home")))),
      .service_host = "fd00::1",
      .service_port = "443",
      .service_account_dir = Directory(WriteTestFile("account/token", "account\n"))};
  const auto outcome = [&] {
    const absl::StatusOr<ClusterConfig> config = LoadClusterConfig(sources);
    return config.ok() ? config->user.token : config.status().ToString();
  };
  EXPECT_EQ(outcome(), "flag");
  sources.kubeconfig_flag += ".missing";
  EXPECT_THAT(outcome(), HasSubstr("flag.missing: No such file"));
  sources.kubeconfig_flag = sources.home;
  EXPECT_THAT(outcome(), HasSubstr("home: Is a directory"));
  sources.kubeconfig_flag = "";
  EXPECT_EQ(outcome(), "variable");
  sources.kubeconfig_variable += ".missing";
  EXPECT_THAT(outcome(), HasSubstr("variable.missing"));
  sources.kubeconfig_variable = "";
  EXPECT_EQ(outcome(), "home");
  sources.home += ".missing";
  EXPECT_EQ(outcome(), "account");
  EXPECT_EQ(LoadClusterConfig(sources).value().server.url, "https://[fd00::1]:443");
  EXPECT_EQ(LoadClusterConfig(sources).value().default_namespace, "batch");
  sources.service_account_dir += ".missing";
  EXPECT_THAT(outcome(), HasSubstr("account.missing/token"));
  sources.service_host = "";
  EXPECT_THAT(outcome(), HasSubstr("pass --kubeconfig"));
}

}  // namespace
}  // namespace berth
