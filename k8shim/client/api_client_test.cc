#include "k8shim/client/api_client.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "k8shim/client/backoff.h"
#include "k8shim/client/scripted_server.h"

namespace berth {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Outcome = ApiResult::Outcome;
using Server = ScriptedServer;

const ApiRequest kGet = {.path = "/x"};
const ApiRequest kPost = {.verb = Verb::kPost, .path = "/x", .body = "{}"};

auto Bearer(const std::string& token) { return HasSubstr("Authorization: Bearer " + token + "\r\n"); }

TEST(EventLoopTest, RunsTimersInOrderUnlessCancelled) {
  EventLoop loop;
  std::string order;
  Timer replaced(loop);
  replaced.Start(absl::ZeroDuration(), [&] { order += "replaced"; });
  replaced.Start(absl::Milliseconds(1), [&] { order += "a"; });
  loop.After(absl::Milliseconds(2), [&] { order += "b"; });
  loop.Cancel(loop.After(absl::ZeroDuration(), [&] { order += "cancelled"; }));
  Timer(loop).Start(absl::ZeroDuration(), [&] { order += "destroyed"; });
  loop.After(absl::Milliseconds(3), [&] { loop.Stop(); });
  loop.Run();
  EXPECT_EQ(order, "ab");
}

TEST(EventLoopTest, RunsWhatOtherThreadsPostInOrder) {
  EventLoop loop;
  int next = 0;
  const std::jthread poster([&] {
    for (int i = 0; i < 1000; ++i) loop.Post([&next, i] { EXPECT_EQ(next++, i); });
    loop.Stop();
  });
  loop.Run();
  EXPECT_EQ(next, 1000);
}

TEST(BackoffTest, DoublesUpToItsLimitAndHonoursRetryAfter) {
  Backoff backoff(absl::Seconds(2), absl::Seconds(8));
  for (const int most : {2, 4, 8, 8}) {
    EXPECT_THAT(absl::ToDoubleSeconds(backoff.Next()), AllOf(testing::Ge(most / 2), testing::Le(most)));
  }
  EXPECT_EQ(backoff.Next(absl::Seconds(20)), absl::Seconds(20));
  EXPECT_EQ(backoff.Next(absl::Hours(20)), absl::Minutes(5));
  backoff.Reset();
  EXPECT_LE(backoff.Next(), absl::Seconds(2));
}

class ApiClientTest : public testing::Test {
 protected:
  ApiClient& Client() {
    if (!client_) client_ = ApiClient::Create(loop_, config_, options_);
    return *client_;
  }

  ApiResult Call(const ApiRequest& request) {
    std::optional<ApiResult> result;
    Client().Send(request, [&](const ApiResult& got) { result = got; });
    EXPECT_FALSE(result.has_value());
    EXPECT_TRUE(RunUntil(loop_, [&] { return result.has_value(); }));
    return result.value();
  }

  // In `script`, `reply STATUS` prints an ExecCredential, and $n counts the runs.
  void UsePlugin(const std::string& script) {
    const std::string prelude = R"(echo >>"$RUNS"; n=$(wc -l <"$RUNS")
        reply() { printf '{"kind":"ExecCredential","apiVersion":"v","status":{%s}}' "$1"; }; )";
    client_.reset();
    config_.user.exec = {.api_version = "v",
                         .command = "sh",
                         .args = {"-c", prelude + script},
                         .env = {{"RUNS", WriteTestFile("runs", "")}}};
  }

  Server server_;
  EventLoop loop_;
  ClusterConfig config_ = {.server = {.url = server_.url()}};
  ApiClientOptions options_;
  std::unique_ptr<ApiClient> client_;
};

TEST_F(ApiClientTest, SendsWhatWasAskedWithUsersTextEscaped) {
  config_.server.url += "/prefix";
  config_.user = {.token = "t", .impersonation = {{"Impersonate-User", "ann"}}};
  server_.Script({Server::Answer(201, "made"), Server::Answer(200, ""), Server::Answer(200, "")});
  const ApiResult result = Call({.verb = Verb::kStrategicMergePatch,
                                 .path = ApiPath({"a.b", "..", "c/d?é"}),
                                 .query = {{"q", "x=1&y"}},
                                 .body = "{}",
                                 .timeout = absl::Seconds(20)});
  EXPECT_TRUE(result.ok());
  EXPECT_EQ(result.body, "made");
  Call(kGet);
  Call(kPost);
  EXPECT_THAT(server_.requests(),
              ElementsAre(AllOf(StartsWith("PATCH /prefix/a.b/%2E%2E/c%2Fd%3F%C3%A9?q=x%3D1%26y&timeout=20000ms "),
                                Bearer("t"), HasSubstr("Impersonate-User: ann"),
                                HasSubstr("strategic-merge-patch+json"), EndsWith("\r\n{}")),
                          AllOf(StartsWith("GET "), Not(HasSubstr("Content-"))),
                          AllOf(StartsWith("POST "), HasSubstr("Content-Type: application/json"))));
}

TEST_F(ApiClientTest, ReadsFailures) {
  server_.Script({Server::Answer(429, R"({"kind":"Status","reason":"TooManyRequests","message":"no",
                                          "details":{"causes":[{"reason":"DisruptionBudget"}]}})",
                                 "Retry-After: 7\r\n"),
                  Server::Answer(502, "<h1>Bad Gateway</h1>\n"), Server::Answer(302, "", "Location: /elsewhere\r\n")});
  const ApiResult refused = Call(kPost);
  EXPECT_EQ(refused.ToString(), "429 TooManyRequests: no");
  EXPECT_THAT(refused.causes, ElementsAre("DisruptionBudget"));
  EXPECT_EQ(refused.retry_after, absl::Seconds(7));
  EXPECT_FALSE(refused.MayHaveCommitted());
  const ApiResult proxied = Call(kPost);
  EXPECT_EQ(proxied.ToString(), "502: <h1>Bad Gateway</h1>");
  EXPECT_EQ(proxied.retry_after, std::nullopt);
  EXPECT_TRUE(proxied.MayHaveCommitted());
  EXPECT_EQ(Call(kPost).code, 302);
}

TEST_F(ApiClientTest, AWriteThatFoundNoServerHadNoEffect) {
  config_.server.url = Server().url();
  const ApiResult result = Call(kPost);
  EXPECT_EQ(result.outcome, Outcome::kNotSent);
  EXPECT_THAT(result.message, HasSubstr(config_.server.url));
}

TEST_F(ApiClientTest, AWriteWhoseAnswerIsLostIsNotRepeated) {
  server_.Script({Server::Answer(200, ""), Server::HangUp(), Server::Answer(409, "")});
  Call(kGet);
  EXPECT_EQ(Call(kPost).outcome, Outcome::kNoAnswer);
  EXPECT_EQ(server_.requests().size(), 2);
}

TEST_F(ApiClientTest, GivesUpAtTheDeadline) {
  options_.timeout_grace = absl::ZeroDuration();
  EXPECT_THAT(Call({.path = "/x", .timeout = absl::Milliseconds(20)}).message, HasSubstr("timed out after 20ms"));
}

TEST_F(ApiClientTest, ReplacesAStalledConnectionButKeepsASlowOne) {
  options_.probe_after = absl::Milliseconds(5);
  options_.probe_timeout = absl::Seconds(1);
  server_.Script({Server::Silence(), Server::Answer(200, "")});
  std::optional<ApiResult> result;
  Client().Send({.verb = Verb::kPost, .path = "/x", .timeout = absl::Hours(1)},
                [&](const ApiResult& got) { result = got; });
  ASSERT_TRUE(RunUntil(loop_, [&] { return server_.probes() >= 2; }));
  EXPECT_FALSE(result.has_value());
  server_.IgnoreProbes();
  ASSERT_TRUE(RunUntil(loop_, [&] { return result.has_value(); }));
  EXPECT_THAT(result->ToString(), AllOf(StartsWith("no answer"), HasSubstr("silent")));
  EXPECT_TRUE(Call(kPost).ok());
}

TEST_F(ApiClientTest, CarriesHundredsAtOnceAndCancelsSome) {
  constexpr size_t kCount = 200;
  std::vector<ApiClient::RequestId> ids;
  for (size_t i = 0; i < kCount; ++i) ids.push_back(Client().Send(kPost, [](const ApiResult&) { ADD_FAILURE(); }));
  ASSERT_TRUE(RunUntil(loop_, [&] { return server_.requests().size() == kCount; }));
  for (size_t i = 0; i < kCount; i += 2) Client().Cancel(ids[i]);
  server_.Script({Server::Answer(200, "")});
  EXPECT_TRUE(Call(kPost).ok());
}

TEST_F(ApiClientTest, UsesTheConfiguredProxy) {
  Server behind;
  config_.server = {.url = behind.url(), .proxy_url = server_.url()};
  server_.Script({Server::Answer(200, "")});
  EXPECT_TRUE(Call(kGet).ok());
  EXPECT_THAT(server_.requests(), ElementsAre(StartsWith("GET " + behind.url() + "/x?")));
}

TEST_F(ApiClientTest, RepeatsAfter401OnlyWithANewToken) {
  config_.user.token_file = WriteTestFile("token", "old\n");
  server_.Script({Server::Answer(401, ""), Server::Answer(200, ""), Server::Answer(401, ""), Server::Answer(200, "")});
  EXPECT_EQ(Call(kGet).code, 401);
  EXPECT_TRUE(Call(kGet).ok());
  WriteTestFile("token", "new\n");
  EXPECT_TRUE(Call(kPost).ok());
  EXPECT_THAT(server_.requests(),
              ElementsAre(Bearer("old"), Bearer("old"), Bearer("old"), AllOf(Bearer("new"), EndsWith("{}"))));
}

TEST_F(ApiClientTest, RereadsATokenFileAndKeepsTheLastGoodToken) {
  options_.reread_credentials = absl::ZeroDuration();
  config_.user.token_file = WriteTestFile("token", "");
  for (const char* text : {"a", "b", "", "c\nd"}) {
    WriteTestFile("token", text);
    server_.Script({Server::Answer(200, "")});
    Call(kGet);
  }
  EXPECT_THAT(server_.requests(), ElementsAre(Bearer("a"), Bearer("b"), Bearer("b"), Bearer("b")));
}

TEST_F(ApiClientTest, RunsAPluginOnceUntilItsTokenIsRefused) {
  UsePlugin(R"(reply "\"token\":\"t$n\"")");
  server_.Script({Server::Answer(200, ""), Server::Answer(200, ""), Server::Answer(401, ""), Server::Answer(401, "")});
  int done = 0;
  for (int i = 0; i < 2; ++i) Client().Send(kGet, [&](const ApiResult&) { ++done; });
  ASSERT_TRUE(RunUntil(loop_, [&] { return done == 2; }));
  EXPECT_EQ(Call(kGet).code, 401);
  EXPECT_THAT(server_.requests(), ElementsAre(Bearer("t1"), Bearer("t1"), Bearer("t1"), Bearer("t2")));
}

TEST_F(ApiClientTest, RunsAPluginAgainWhenItsTokenExpires) {
  UsePlugin(R"(reply "\"token\":\"t$n\",\"expirationTimestamp\":\"2001-02-03T04:05:06Z\"")");
  EXPECT_TRUE(RunUntil(loop_, [&] {
    server_.Script({Server::Answer(200, "")});
    return Call(kGet).ok() && testing::Value(server_.requests().back(), Bearer("t2"));
  }));
}

TEST_F(ApiClientTest, TellsAPluginAboutTheClusterAndPassesArgumentsAsText) {
  UsePlugin(R"(echo "$0 $KUBERNETES_EXEC_INFO" >&2; exit 3)");
  config_.user.exec->args.emplace_back("$(a); b");
  config_.user.exec->provide_cluster_info = true;
  config_.user.exec->cluster_config_json = "[1]";
  EXPECT_EQ(Call(kGet).ToString(),
            R"(not sent: exec plugin sh: exited with 3: $(a); b {"apiVersion":"v","kind":"ExecCredential",)"
            R"("spec":{"interactive":false,"cluster":{"server":")" +
                server_.url() + R"(","config":[1]}}})");
}

TEST_F(ApiClientTest, SaysWhyAPluginFailed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"echo SECRET", "not JSON"},
      {R"(echo '{"kind":"ExecCredential","apiVersion":"w","status":{"token":"SECRET"}}')", "of apiVersion v"},
      {"reply ''", "neither status.token nor"},
      {R"(reply '"clientKeyData":"SECRET"')", "must both be PEM"},
      {R"(reply '"token":"SECRET\nA: b"')", "line break"},
      {R"(reply '"token":"SECRET","expirationTimestamp":"soon"')", "RFC 3339"},
      {"kill -TERM $$", "signal 15"},
      {"yes SECRET", "more than 1 MiB"},
  };
  for (const auto& [script, want] : cases) {
    UsePlugin(script);
    EXPECT_THAT(Call(kGet).ToString(),
                AllOf(StartsWith("not sent: exec plugin sh"), HasSubstr(want), Not(HasSubstr("SECRET"))));
  }
  UsePlugin("exec sleep 1000");
  config_.user.exec->timeout = absl::Milliseconds(20);
  EXPECT_THAT(Call(kGet).message, HasSubstr("did not finish within 20ms"));
  UsePlugin("");
  config_.user.exec->command = WriteTestFile("plugin", "") + ".missing";
  config_.user.exec->install_hint = "Install it.";
  EXPECT_THAT(Call(kGet).message, EndsWith("plugin.missing: cannot start: No such file or directory. Install it."));
  EXPECT_THAT(server_.requests(), testing::IsEmpty());
}

}  // namespace
}  // namespace berth
