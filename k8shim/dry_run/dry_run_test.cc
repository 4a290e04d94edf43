#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8shim/client/read_only_client.h"
#include "k8shim/dry_run/shadow.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class DryRunTest : public testing::Test, public Rig {
 protected:
  DryRunTest() {
    SeeAllEvents();
    ShowNode(TestNode("n1", 4));
    ShowNode(TestNode("n2", 4));
    Show({.name = "a", .cpus = 2});
    Show({.name = "b", .cpus = 2});
    Start();
  }

  void Preempt(const std::string& node, int plan) {
    Decide("reservations {ask_id: 'A' node: '" + node +
           "'} disruptions {ask_id: 'A' victim_ids: 'V' id: " + std::to_string(plan) + "}");
  }

  Shadow shadow_{shim().parts(), timers()};
};

TEST_F(DryRunTest, DecisionsStandAndNothingIsSentOrQueued) {
  Show({.name = "v", .cpus = 4, .node = "n2"});
  Show({.name = "excess", .node = "n2"});
  Show({.name = "devices", .spec = R"("resourceClaims": [{"name": "x"}])", .status = R"("nominatedNodeName": "n1")"});
  Told();
  Place("B", "n1");
  Preempt("n2", 1);
  Decide("waiting {ask_ids: 'A' message: 'full'}");
  Advance(absl::Hours(1));
  EXPECT_THAT(Told(), IsEmpty());
  EXPECT_THAT(Requests(), IsEmpty());
  const Parts& parts = shim().parts();
  EXPECT_EQ(parts.urgent.backlog() + parts.binder.backlog() + parts.conditions.backlog() + parts.events.backlog(), 0);
}

TEST_F(DryRunTest, TheLatestPlacementGivesWayToWhatIsReallyBound) {
  Place("A", "n1", 1);
  Place("B", "n1", 2);
  Show({.name = "f", .node = "n1", .scheduler = "other"});
  EXPECT_THAT(Told(), ElementsAre("foreign F cpu=1 on n1", "outdated B #2: node n1 lacks cpu"));
  Node cordoned = TestNode("n1", 4);
  cordoned.cordoned = true;
  ShowNode(cordoned);
  EXPECT_THAT(Told(), ElementsAre("node n1 cordoned", "outdated A #1: node n1 is cordoned"));
}

TEST_F(DryRunTest, APodThatIsBoundWhereItWasPlacedCountsOnce) {
  Place("A", "n1", 1);
  Place("B", "n1", 2);
  Show({.name = "a", .cpus = 2, .node = "n1"});
  EXPECT_THAT(Told(), ElementsAre("allocation A cpu=2 on n1"));
}

TEST_F(DryRunTest, AnUrgentPodIsNotKeptOutByWhatWasNeverBound) {
  Place("A", "n1");
  Show({.name = "equal"});
  EXPECT_THAT(Told(), ElementsAre("ask EQUAL cpu=1"));
  Show({.name = "urgent", .spec = R"("priority": 5)"});
  EXPECT_THAT(Told(), Contains("outdated A #1: a more urgent pod has come"));
}

TEST_F(DryRunTest, ACoreThatKeepsDisagreeingIsMadeToPause) {
  for (int attempt = 1; attempt <= 4; ++attempt) Place("A", "gone", attempt);
  EXPECT_EQ(Told().back(), "outdated A #4: node gone is gone");
  Place("A", "gone", 5);
  EXPECT_THAT(Told(), ElementsAre("fail A #5: node gone is gone"));
}

TEST_F(DryRunTest, VictimsAreSparedOnceTheyAreNotNeeded) {
  Preempt("n1", 1);
  Decide("reservations {ask_id: 'A'}");
  Preempt("n1", 2);
  Advance(HeldDisruptions::kGrace);
  EXPECT_THAT(Told(), IsEmpty());
  Preempt("n2", 3);
  EXPECT_THAT(Told(), ElementsAre("plan 1 outdated", "plan 2 outdated"));
  Decide("reservations {ask_id: 'A'}");
  Advance(HeldDisruptions::kGrace);
  EXPECT_THAT(Told(), ElementsAre("plan 3 outdated"));
  Preempt("n2", 4);
  Delete("A");
  EXPECT_THAT(Told(), Contains("plan 4 outdated"));
}

TEST(ReadOnlyClientTest, PassesOnNothingButGet) {
  struct Recorder : ApiClient {
    RequestId Send(ApiRequest request, Done /*done*/) override {
      verbs.push_back(request.verb);
      return verbs.size();
    }
    RequestId Stream(ApiRequest request, Data /*data*/, Done done) override { return Send(request, done); }
    void Cancel(RequestId /*request*/) override {}
    std::vector<Verb> verbs;
  };
  EventLoop loop;
  auto recorder = std::make_unique<Recorder>();
  const std::vector<Verb>& verbs = recorder->verbs;
  const std::unique_ptr<ApiClient> client = MakeReadOnly(loop, std::move(recorder));
  std::vector<int> codes;
  const auto note = [&](const ApiResult& result) { codes.push_back(result.code); };
  for (const Verb verb :
       {Verb::kGet, Verb::kPost, Verb::kPut, Verb::kDelete, Verb::kStrategicMergePatch, Verb::kMergePatch}) {
    client->Send({.verb = verb}, note);
    client->Stream({.verb = verb}, nullptr, note);
  }
  client->Cancel(client->Send({.verb = Verb::kPost}, note));
  EXPECT_THAT(codes, IsEmpty());
  loop.After(absl::ZeroDuration(), [&] { loop.Stop(); });
  loop.Run();
  EXPECT_THAT(verbs, ElementsAre(Verb::kGet, Verb::kGet));
  EXPECT_EQ(codes, std::vector<int>(10, 403));
}

}  // namespace
}  // namespace berth::k8shim
