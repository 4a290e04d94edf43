#include "core/rpc/schedule_handler.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "berth/v1/scheduler.pb.h"

namespace berth {
namespace {

using ::testing::HasSubstr;

class Client final : public Stream {
 public:
  explicit Client(Host& host) : host_(host), handler_(MakeScheduleHandler(host, *this)) {}

  void Write(std::string message) override {
    largest_message = std::max(largest_message, message.size());
    ASSERT_TRUE(heard.MergeFromString(message));
  }
  [[nodiscard]] bool IsBackedUp() const override { return backed_up; }
  void Finish(const absl::Status& status) override { end = status.ToString(); }

  void Say(const std::string& text) {
    v1::Update update;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &update));
    SayBytes(update.SerializeAsString());
  }
  void SayBytes(const std::string& bytes) {
    handler_->OnMessage(bytes, kSecond);
    Settle();
  }
  void Close() {
    handler_->OnEndOfInput();
    Settle();
  }
  void Settle() {
    while (host_.Work(kSecond) == kSecond) {
    }
  }

  v1::Decisions heard;
  std::string end;
  size_t largest_message = 0;
  bool backed_up = false;

 private:
  Host& host_;
  std::unique_ptr<StreamHandler> handler_;
};

std::string Repeat(int count, const std::function<std::string(int)>& make) {
  std::string text;
  for (int i = 0; i < count; ++i) text += make(i);
  return text;
}

class ScheduleTest : public testing::Test {
 protected:
  Host host_{{}};
  Client client_{host_};
};

TEST_F(ScheduleTest, RejectsEachBadItemByNameAndPlacesTheRest) {
  const std::string long_text(513, 'x');
  const auto entries = [](const char* field, int count) {
    return Repeat(count, [&](int i) { return absl::StrCat(field, " {key: 'k", i, "' value: '1'}"); });
  };
  const std::pair<std::string, std::string> cases[] = {
      {"asks {}", "id: must not be empty"},
      {"asks {id: 'a' resources {key: 'cpu' value: '-1'}}", "resources[cpu]: quantity \"-1\" is negative"},
      {"asks {id: 'a' resources {key: 'cpu' value: '2E'}}", "resources[cpu]: quantity is too large"},
      {"asks {id: 'a' constraints {affinity {}}}", "affinity: topology_key must not be empty"},
      {"asks {id: 'a' constraints {ports {number: 65536}}}", "ports.number: must be from 1 to 65535"},
      {"asks {id: 'a' constraints {tokens {name: 't' use: 9}}}", "tokens.use: unknown use 9"},
      {"asks {id: 'a' constraints {preferences {nodes {weight: 101}}}}", "preferences.nodes: a weight must be"},
      {"asks {id: 'a' constraints {preferences {neighbours {}}}}", "preferences.neighbours: a weight must be"},
      {"asks {id: 'a' constraints {" + Repeat(257, [](int) { return "spread {topology_key: 'k'}"; }) + "}}",
       "spread: 257 entries is over the limit of 256"},
      {"namespaces {name: '" + long_text + "'}", "namespace: 513 bytes"},
      {"asks {id: 'a' shape_id: 7}", "has not sent shape 7"},
      {"shapes {id: 1} asks {id: 'a' shape_id: 1 constraints {}}", "constraints: must be left out"},
      {"shapes {id: 1 resources {key: 'gpu' value: 'x'}} asks {id: 'a' shape_id: 1}", "shape: resources[gpu]"},
      {"shapes {}", "id: must not be zero"},
      {"asks {id: 'a' name: '" + long_text + "'}", "name: 513 bytes is over the limit of 512"},
      {"asks {id: 'a' " + entries("labels", 4097) + "}", "labels: 4097 entries is over the limit of 4096"},
      {"asks {id: 'a' " + entries("resources", 65) + "}", "resources: 65 resources is over the limit of 64"},
      {"asks {id: 'a' constraints {node_affinity {terms {labels {operator: 9}}}}}", "unknown operator 9"},
      {"asks {id: 'a' constraints {node_affinity {" + Repeat(65537, [](int) { return "terms {}"; }) + "}}}",
       "limit of 65536"},
      {"nodes {name: 'n' taints {key: 'k' effect: 9}}", "unknown effect 9"},
      {"nodes {name: 'n' capacity {key: 'memory' value: '8Ei'}}", "capacity[memory]: quantity \"8Ei\" is too large"},
      {"allocations {id: 'a'}", "node: must not be empty"},
      {"applications {id: '" + long_text + "'}", "id: 513 bytes"},
  };
  for (const auto& [bad, reason] : cases) {
    SCOPED_TRACE(reason);
    Host host({});
    Client client(host);
    client.Say(bad + " nodes {name: 'good'} asks {id: 'good'}");
    ASSERT_GT(client.heard.rejections_size(), 0);
    EXPECT_THAT(client.heard.rejections().rbegin()->reason(), HasSubstr(reason));
    EXPECT_EQ(client.heard.placements_size(), 1);
    EXPECT_EQ(client.end, "");
  }
}

TEST_F(ScheduleTest, CutsALongIdBetweenCharacters) {
  client_.Say("asks {id: 'x" + Repeat(300, [](int) { return "é"; }) + "'}");
  EXPECT_EQ(client_.heard.rejections(0).id().size(), 511);
}

TEST_F(ScheduleTest, NeverPlacesByAVersionThatABadOneReplaced) {
  client_.Say("nodes {name: 'n1'} asks {id: 'a' resources {key: 'cpu' value: '1'}}");
  client_.Say("nodes {name: 'n1' taints {}} asks {id: 'a' resources {key: 'cpu' value: '-2'}} asks {id: 'b'}");
  EXPECT_EQ(client_.heard.placements_size(), 0);
  client_.Say("nodes {name: 'n2' capacity {key: 'cpu' value: '1'}}");
  ASSERT_EQ(client_.heard.placements_size(), 1);
  EXPECT_EQ(client_.heard.placements(0).ask_id(), "b");
}

TEST_F(ScheduleTest, EndsTheCallOnAMalformedMessageOrASecondHello) {
  client_.SayBytes("\xff\xff");
  EXPECT_THAT(client_.end, HasSubstr("INVALID_ARGUMENT: the message is not a berth.v1.Update"));
  Client second(host_);
  second.Say("");
  second.Say("hello {}");
  EXPECT_THAT(second.end, HasSubstr("INVALID_ARGUMENT: hello"));
}

TEST_F(ScheduleTest, ANewerStreamEndsTheOlderInItsPartitionOnly) {
  Client elsewhere(host_);
  Client newer(host_);
  Client older(host_);
  client_.Say("hello {epoch: 2}");
  elsewhere.Say("hello {partition: 'edge' epoch: 1}");
  newer.Say("hello {epoch: 2}");
  older.Say("hello {epoch: 1}");
  EXPECT_THAT(client_.end, HasSubstr("ABORTED"));
  EXPECT_THAT(older.end, HasSubstr("FAILED_PRECONDITION"));
  EXPECT_EQ(newer.end + elsewhere.end, "");
}

TEST_F(ScheduleTest, LimitsPartitions) {
  for (size_t i = 0; i < Host::kMaxPartitions; ++i) Client(host_).Say(absl::StrCat("hello {partition: '", i, "'}"));
  client_.Say("");
  EXPECT_THAT(client_.end, HasSubstr("RESOURCE_EXHAUSTED"));
}

TEST_F(ScheduleTest, WaitsForASlowReaderAndFinishesItsWorkBeforeEnding) {
  client_.backed_up = true;
  client_.Say("nodes {name: '" + std::string(500, 'n') + "'}" +
              Repeat(5000, [](int i) { return absl::StrCat("asks {id: '", std::string(500, 'a'), i, "'}"); }));
  client_.Close();
  EXPECT_EQ(client_.heard.placements_size(), 0);
  EXPECT_EQ(client_.end, "");
  client_.backed_up = false;
  client_.Settle();
  EXPECT_EQ(client_.heard.placements_size(), 5000);
  EXPECT_LT(client_.largest_message, 4 << 20);
  EXPECT_EQ(client_.end, "OK");
}

}  // namespace
}  // namespace berth
