#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using Lines = Rig::Lines;

constexpr absl::Duration kPastAnyBackoff = absl::Seconds(5);

// n1(4), for which a(3) and b(3) wait.
class BindingTest : public ::testing::Test, protected Rig {
 protected:
  BindingTest() {
    ShowNode(TestNode("n1", 4));
    Show({"a", 3});
    Show({"b", 3});
    Start();
  }

  void ExpectRoomHeld() {
    Place("B", "n1");
    EXPECT_EQ(Told(), Lines{"outdated B #1: node n1 lacks cpu"});
  }

  void ExpectRoomFree() {
    Place("B", "n1");
    EXPECT_THAT(Requests(), ::testing::Contains("bind b to n1"));
  }

  void BindAWithoutAnswer() {
    Place("A", "n1");
    Answer("bind a to n1", Unanswered());
    Advance(kPastAnyBackoff);
  }
};

TEST_F(BindingTest, OneWriteCarriesTheUidAndTheRecord) {
  Decide("placements {ask_id: 'A' node: 'n1' attempt: 7 application: 'ns/\"x' queue: 'root.ns'}");
  EXPECT_EQ(Request("bind a to n1").path, "/api/v1/namespaces/ns/pods/a/binding");
  EXPECT_EQ(Request("bind a to n1").body,
            R"({"apiVersion":"v1","kind":"Binding","metadata":{"name":"a","uid":"A","annotations":{)"
            R"("berth.dev/bound-queue":"root.ns","berth.dev/bound-application":"ns/\"x",)"
            R"("berth.dev/bound-groups":""}},)"
            R"("target":{"kind":"Node","name":"n1"}})");
  Answer("bind a to n1", Answered(201));
  EXPECT_EQ(Told(), Lines{"confirm A #7"});
  Advance(absl::Hours(1));
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(BindingTest, RoomIsCountedOnceFromTheRequestUntilThePodIsGone) {
  Place("A", "n1");
  ExpectRoomHeld();
  Answer("bind a to n1", Answered(201));
  Told();
  ExpectRoomHeld();
  Show({"a", 3, "n1"});
  EXPECT_EQ(Told(), Lines{"allocation A cpu=3 on n1"});
  ExpectRoomHeld();
  Show({"c", 1});
  Place("C", "n1");
  EXPECT_EQ(Requests(), Lines{"bind c to n1"});
  Delete("A");
  ExpectRoomFree();
}

TEST_F(BindingTest, AResizeInFlightChangesTheRoomHeld) {
  Place("A", "n1");
  Show({"a", 1});
  ExpectRoomFree();
}

TEST(RecheckTest, DropsAPlacementThatTheCacheRulesOut) {
  const struct {
    const char* want;
    void (*change)(Rig&, Node&);
  } cases[] = {
      {"node n1 is cordoned", [](Rig&, Node& node) { node.cordoned = true; }},
      {"node n1 has the taint spot", [](Rig&, Node& node) { node.taints = {{"spot", "", Effect::kNoExecute}}; }},
      {"node n1 does not match the pod's node selection", [](Rig&, Node& node) { node.labels = {{"disk", "hdd"}}; }},
      {"node n1 lacks pods", [](Rig&, Node& node) { node.allocatable.pop_back(); }},
      {"node n1 lacks cpu", [](Rig& rig, Node&) { rig.Show({"f", 2, "n1", "", "other"}); }},
      {"node n1 is gone",
       [](Rig& rig, Node& node) {
         rig.shim().cache().RemoveNode("n1");
         node.name = "n2";
       }},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.want);
    Rig rig;
    Node node = TestNode("n1", 4);
    node.labels = {{"disk", "ssd"}};
    rig.ShowNode(node);
    rig.Show({.name = "a", .cpus = 3, .spec = R"("nodeSelector": {"disk": "ssd"})"});
    rig.Start();
    c.change(rig, node);
    rig.ShowNode(node);
    rig.Told();
    rig.Place("A", "n1");
    EXPECT_THAT(rig.Requests(), IsEmpty());
    EXPECT_EQ(rig.Told(), Lines{absl::StrCat("outdated A #1: ", c.want)});
  }
}

TEST_F(BindingTest, ToleratedCordonsAndTaintsDoNotStopIt) {
  Node node = TestNode("n1", 4);
  node.cordoned = true;
  node.taints = {{"soft", "", Effect::kPreferNoSchedule}, {"spot", "yes", Effect::kNoSchedule}};
  ShowNode(node);
  Show({.name = "a", .spec = R"("tolerations": [{"operator": "Exists", "effect": "NoSchedule"}])"});
  Place("A", "n1");
  EXPECT_EQ(Requests(), Lines{"bind a to n1"});
}

TEST_F(BindingTest, ACoreThatKeepsChoosingABadNodeIsMadeToPause) {
  for (int attempt = 1; attempt <= 6; ++attempt) Place("A", "unknown", attempt);
  const auto outdated = StartsWith("outdated A");
  EXPECT_THAT(Told(), ElementsAre(outdated, outdated, outdated, outdated, "fail A #5: node unknown is gone",
                                  "fail A #6: node unknown is gone"));
}

TEST(BindOutcomeTest, OpenOutcomesKeepTheRoomAndTheNode) {
  for (const ApiResult& result :
       {Unanswered(), Answered(500), Answered(504), Answered(408), Answered(429), ApiResult()}) {
    SCOPED_TRACE(result.ToString());
    Rig rig;
    rig.ShowNode(TestNode("n1", 1));
    rig.Relist({{"a"}, {"b"}});
    rig.Start();
    rig.Place("A", "n1");
    rig.Answer("bind a to n1", result);
    rig.Place("B", "n1");
    EXPECT_THAT(rig.Requests(), IsEmpty());
    rig.Advance(kPastAnyBackoff);
    rig.Answer("bind a to n1", Answered(201));
    EXPECT_EQ(rig.Told(), (Lines{"confirm A #1", "outdated B #1: node n1 lacks cpu"}));
  }
}

TEST(BindOutcomeTest, RefusalsFreeTheRoomAndGiveTheirReason) {
  for (const ApiResult& result : {
           Answered(404, "pods \"a\" not found"),
           Answered(403, "forbidden"),
           Answered(422, "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no"),
           Answered(429, "admission webhook \"w\" denied the request: no"),
           Answered(500, "Internal error occurred: failed calling webhook \"w\""),
       }) {
    SCOPED_TRACE(result.ToString());
    Rig rig;
    rig.ShowNode(TestNode("n1", 1));
    rig.Relist({{"a"}, {"b"}});
    rig.Start();
    rig.Place("A", "n1");
    rig.Answer("bind a to n1", result);
    rig.Place("B", "n1");
    rig.Advance(kPastAnyBackoff);
    EXPECT_EQ(rig.Requests(), Lines{"bind b to n1"});
    EXPECT_THAT(rig.Told(), ElementsAre(AllOf(StartsWith("fail A #1"), HasSubstr(result.message))));
  }
}

TEST_F(BindingTest, AReasonThatIsNotUtf8DoesNotBreakTheStream) {
  Place("A", "n1");
  Answer("bind a to n1", Answered(403, "bad \xff"));
  EXPECT_THAT(Told(), ElementsAre(HasSubstr("bad \uFFFD")));
}

TEST_F(BindingTest, ThrottlingIsObeyed) {
  Place("A", "n1");
  ApiResult throttled = Answered(429);
  throttled.retry_after = absl::Seconds(20);
  Answer("bind a to n1", throttled);
  Advance(absl::Seconds(19));
  EXPECT_THAT(Requests(), IsEmpty());
  Advance(absl::Seconds(30));
  EXPECT_EQ(Requests(), Lines{"bind a to n1"});
}

TEST(BindOutcomeTest, AConflictIsResolvedByReadingThePod) {
  const struct {
    const char* name;
    ApiResult read;
    const char* want;
  } cases[] = {
      {"bound here", Found({"a", 1, "n1"}), "confirm A #1"},
      {"bound elsewhere", Found({"a", 1, "n2"}), "fail A #1"},
      {"a namesake is bound here", Found({"a", 1, "n1", "OTHER"}), "fail A #1"},
      {"unbound", Found({"a"}), "fail A #1"},
      {"gone", Answered(404), "fail A #1"},
      {"may not be read", Answered(403), "fail A #1"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    Rig rig;
    rig.ShowNode(TestNode("n1", 1));
    rig.Show({"a"});
    rig.Start();
    rig.Place("A", "n1");
    rig.Answer("bind a to n1", Answered(409));
    rig.Answer("get a", Unanswered());
    rig.Advance(kPastAnyBackoff);
    EXPECT_THAT(rig.Told(), IsEmpty());
    rig.Answer("get a", c.read);
    EXPECT_THAT(rig.Told(), ElementsAre(StartsWith(c.want)));
  }
}

TEST_F(BindingTest, ARefusalProvesNothingWhileAnEarlierTryMayCommit) {
  BindAWithoutAnswer();
  Answer("bind a to n1", Answered(403));
  // Answered late, but sent too early to prove anything.
  Advance(Binder::kDoubtLasts);
  Answer("get a", Found({"a", 3}));
  ExpectRoomHeld();

  Advance(kPastAnyBackoff);
  Answer("bind a to n1", Answered(403));
  Answer("get a", Found({"a", 3}));
  EXPECT_THAT(Told(), ElementsAre(StartsWith("fail A #1")));
  ExpectRoomFree();
}

TEST_F(BindingTest, ARefusalMayHideTheEarlierTrysSuccess) {
  BindAWithoutAnswer();
  Answer("bind a to n1", Answered(403));
  Answer("get a", Found({"a", 3, "n1"}));
  EXPECT_EQ(Told(), Lines{"confirm A #1"});
  ExpectRoomHeld();
}

TEST_F(BindingTest, ARetryIsNotSentToANodeThatHasSinceBeenCordoned) {
  Place("A", "n1");
  Answer("bind a to n1", Unanswered());
  Node node = TestNode("n1", 4);
  node.cordoned = true;
  ShowNode(node);
  Advance(kPastAnyBackoff);
  Answer("get a", Found({"a", 3}));
  EXPECT_EQ(Told(), Lines{"node n1 cordoned"});

  shim().SetCacheBehind(true);
  Advance(Binder::kDoubtLasts);
  shim().SetCacheBehind(false);
  Advance({});
  Answer("get a", Found({"a", 3}));
  EXPECT_EQ(Told(), Lines{"outdated A #1: node n1 is cordoned"});
}

TEST_F(BindingTest, AStalledBindingStopsBeingUnconfirmedAndTellsItsPod) {
  BindAWithoutAnswer();
  Answer("bind a to n1", Unanswered());
  Advance(kPastAnyBackoff);
  Answer("bind a to n1", Answered(503, "etcd is down"));
  EXPECT_EQ(Told(), Lines{"allocation A cpu=3 on n1"});
  EXPECT_THAT(Request("patch a").body, AllOf(HasSubstr(R"("reason":"Waiting")"), HasSubstr("etcd is down")));
  Advance(kPastAnyBackoff);
  EXPECT_EQ(Requests(), (Lines{"patch a", "bind a to n1"}));
}

TEST(BindOrderTest, KeepsToItsLimitAndLetsUrgentPodsOvertake) {
  Rig rig({.max_inflight_bindings = 2, .status_writes_per_second = 1});
  rig.ShowNode(TestNode("n1", 8));
  rig.Relist({{"a"}, {"b"}, {"c"}, {.name = "urgent", .spec = R"("priority": 5)"}});
  rig.Start();
  for (const char* uid : {"A", "B", "C", "URGENT"}) rig.Place(uid, "n1");
  EXPECT_EQ(rig.Requests(), (Lines{"bind a to n1", "bind b to n1"}));
  rig.Answer("bind b to n1", Answered(201));
  EXPECT_EQ(rig.Requests(), (Lines{"bind a to n1", "bind urgent to n1"}));
}

}  // namespace
}  // namespace berth::k8shim
