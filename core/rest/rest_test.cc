// What cannot be arranged from outside: changes between the pieces of a read, broken books, and a day of history.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/config/parse.h"
#include "core/rest/rest_api.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

size_t Count(absl::string_view text, absl::string_view part) {
  return std::vector<absl::string_view>(absl::StrSplit(text, part)).size() - 1;
}

class RestTest : public testing::Test, public HostReader, public Peer {
 protected:
  RestTest() {
    EXPECT_TRUE(host_.Attach("default", {}, *this, kSecond).ok());
    Apply({.nodes = {{.name = "n1", .capacity = {{"cpu", 1'000'000}}}},
           .applications = {{.id = "job", .scope = "etl"}, {.id = "other", .scope = "etl"}}});
  }

  bool Read(absl::FunctionRef<void(const Host&)> read) override {
    if (!before_read_(++reads_)) return false;
    read(host_);
    return true;
  }
  void Send(Decisions /*decisions*/) override {}
  [[nodiscard]] bool CanSend() const override { return true; }
  void OnIdle() override {}
  void OnReplaced(absl::Status /*reason*/) override {}

  void Apply(Batch batch) { host_.Apply("default", std::move(batch), kSecond); }

  void Allocate(const std::string& application, const std::string& node, int count) {
    Batch batch;
    const auto shape = MakeShape({{"cpu", 1}});
    for (int i = 0; i < count; ++i) {
      batch.tasks.push_back(
          {.id = absl::StrCat(application, "-", i), .application = application, .shape = shape, .node = node});
    }
    Apply(std::move(batch));
  }

  HttpResponse Get(const std::string& path) {
    HttpRequest request{.method = "GET"};
    EXPECT_TRUE(ParseHttpTarget("/ws/v1/" + path, request).ok());
    reads_ = 0;
    return AnswerRest(*this, history_, events_, request);
  }

  State& state() { return const_cast<State&>(host_.Find("default")->state()); }

  events::Service events_;
  Host host_{PartitionOptions{}};
  History history_;
  int reads_ = 0;
  std::function<bool(int)> before_read_ = [](int) { return true; };
};

TEST_F(RestTest, ReadsManyAllocationsInPieces) {
  Allocate("job", "n1", 10'000);
  for (const char* path :
       {"application/job", "applications/active", "queue/root.etl/applications", "node/n1", "nodes"}) {
    EXPECT_EQ(Count(Get(absl::StrCat("partition/default/", path)).body, "allocationKey"), 10'000) << path;
    EXPECT_GE(reads_, 20) << path;
  }
}

TEST_F(RestTest, ReadsManyQueuesInPieces) {
  std::string text = "partitions:\n- queues:\n";
  for (int i = 0; i < 10'000; ++i) absl::StrAppend(&text, "  - name: q", i, "\n");
  Apply({.removed_applications = {"job", "other"}});
  host_.SetConfigFile(ParseConfig(text).value(), kSecond);
  EXPECT_EQ(Count(Get("partition/default/queues").body, "queuename"), 10'001);
  EXPECT_GE(reads_, 20);
}

TEST_F(RestTest, LeavesOutTasksWhoseIdsWentToOthersMeanwhile) {
  Apply({.nodes = {{.name = "n2"}}});
  for (const char* path : {"application/job", "node/n1"}) {
    Apply({.applications = {{.id = "job", .scope = "etl"}}, .removed_applications = {"other"}});
    Allocate("job", "n1", 3000);
    before_read_ = [&](int read) {
      if (read == 4) {
        Apply({.removed_applications = {"job"}});
        Allocate("other", "n2", 3000);
      }
      return true;
    };
    const std::string body = Get(absl::StrCat("partition/default/", path)).body;
    EXPECT_THAT(body, HasSubstr("job-0"));
    EXPECT_THAT(body, Not(HasSubstr("other")));
    EXPECT_THAT(body, HasSubstr(absl::StrCat("{\"vcore\":", Count(body, "allocationKey"), "}")));
  }
}

TEST_F(RestTest, NeverAnswersWithPartOfTheState) {
  Allocate("job", "n1", 1000);
  for (const char* path : {"partitions", "config", "scheduler/healthcheck", "scheduler/node-utilizations",
                           "partition/default/queues", "partition/default/nodes", "partition/default/usage/users",
                           "partition/default/queue/root.etl/application/job"}) {
    before_read_ = [](int) { return true; };
    ASSERT_EQ(Get(path).status, 200) << path;
    for (int last = reads_; last > 0; --last) {
      before_read_ = [last](int read) { return read < last; };
      EXPECT_EQ(Get(path).status, 503) << path;
    }
  }
}

TEST_F(RestTest, EachHealthCheckFindsItsFault) {
  Allocate("job", "n1", 1);
  const NodeId node = state().nodes.Find("n1");
  const TaskId task = state().tasks.Find("job-0");
  const ResourceId cpu = state().resources.Find("cpu");
  const std::pair<const char*, std::function<void(State&)>> faults[] = {
      {"Every partition", [&](State& s) { s.config = nullptr; }},
      {"No application", [&](State& s) { s.nodes[node].declared = false; }},
      {"No queue", [&](State& s) { s.quotas[s.queues[s.root].quota].load.used.Add(cpu, -2); }},
      {"No node", [&](State& s) { s.nodes[node].capacity.clear(); }},
      {"Each partition's capacity", [&](State& s) { s.capacity.Add(cpu, 1); }},
      {"What each node", [&](State& s) { s.nodes[node].load.used.Add(cpu, 1); }},
      {"Each reservation", [&](State& s) { s.node_reservations.Add(node, task); }},
      {"Each allocation on a node", [&](State& s) { s.application_tasks.Remove(task); }},
      {"Each allocation of an application", [&](State& s) { s.node_tasks.Remove(task); }},
  };
  const State sound = state();
  for (const auto& [description, spoil] : faults) {
    EXPECT_THAT(Get("scheduler/healthcheck").body, StartsWith(R"({"Healthy":true)"));
    spoil(state());
    const std::string body = Get("scheduler/healthcheck").body;
    EXPECT_THAT(body, StartsWith(R"({"Healthy":false)"));
    EXPECT_THAT(body, HasSubstr(absl::StrCat(R"("Succeeded":false,"Description":")", description)));
    state() = sound;
  }
}

TEST_F(RestTest, KeepsADayOfHistory) {
  for (Nanos time = 1; time <= 1440; ++time) history_.Sample(*this, time);
  Allocate("job", "n1", 3);
  history_.Sample(*this, 1441);
  const std::string applications = Get("history/apps").body;
  EXPECT_EQ(Count(applications, "timestamp"), 1440);
  EXPECT_THAT(applications, StartsWith(R"([{"timestamp":2,"totalApplications":"0"})"));
  EXPECT_THAT(applications, HasSubstr(R"({"timestamp":1441,"totalApplications":"1"}])"));
  EXPECT_THAT(Get("history/containers").body, HasSubstr(R"({"timestamp":1441,"totalContainers":"3"}])"));
}

TEST(GoDurationTest, IsSpeltAsInGo) {
  EXPECT_EQ(GoDuration(0), "0s");
  EXPECT_EQ(GoDuration(kSecond / 4), "250ms");
  EXPECT_EQ(GoDuration(kSecond * 3 / 2), "1.5s");
  EXPECT_EQ(GoDuration(90 * kSecond), "1m30s");
  EXPECT_EQ(GoDuration(3600 * kSecond), "1h0m0s");
}

}  // namespace
}  // namespace berth
