#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = Rig::Lines;

class ShimTest : public ::testing::Test, protected Rig {
 protected:
  ShimTest() { ShowNode(TestNode("n1", 8)); }

  Lines Reconnect() {
    Disconnect();
    Connect();
    return Told();
  }
};

const TestPod kWeb = {.name = "web", .metadata = R"("labels": {"app": "web"})"};

TestPod Loner(const std::string& name, const std::string& node, const std::string& scope = "") {
  return {.name = name,
          .node = node,
          .spec = R"("affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{)" + scope +
                  R"("topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "web"}}}]}})"};
}

Node InZone(const std::string& name, const std::string& zone) {
  Node node = TestNode(name, 8);
  node.labels = {{"zone", zone}};
  return node;
}

TEST_F(ShimTest, ApplicationsAndShapesComeWithTheirFirstPod) {
  Start();
  const std::string label = R"("labels": {"berth.dev/application": "x"})";
  Show({.name = "x1", .metadata = label});
  Show({.name = "x2", .metadata = label});
  EXPECT_EQ(ToldInFull(), (Lines{"shape cpu=1", "application ns/x", "ask X1 cpu=1", "ask X2 cpu=1"}));
  Delete("X2");
  EXPECT_EQ(ToldInFull(), Lines{"release X2"});
  Delete("X1");
  Show({.name = "x3", .cpus = 2, .metadata = label});
  EXPECT_EQ(ToldInFull(),
            (Lines{"shape cpu=2", "application ns/x", "ask X3 cpu=2", "release X1", "remove shape cpu=1"}));
  Show({.name = "x3", .cpus = 2, .metadata = R"("labels": {"berth.dev/application": "y"})"});
  EXPECT_EQ(ToldInFull(), (Lines{"application ns/y", "ask X3 cpu=2"}));
}

TEST_F(ShimTest, ChangesThatTheCoreDoesNotCareAboutSendNothing) {
  Relist({{"a"}, {"f", 3, "n1", "", "other"}});
  Start();
  ShowNode(TestNode("n1", 8));
  Show({.name = "a", .version = "2", .metadata = R"("annotations": {"note": "x"})"});
  Show({.name = "f", .cpus = 3, .node = "n1", .scheduler = "other", .version = "3", .status = R"("phase": "Running")"});
  Show({.name = "theirs", .scheduler = "other"});
  Relist({{"a"}, {"f", 3, "n1", "", "other"}});
  EXPECT_THAT(ToldInFull(), IsEmpty());
}

TEST_F(ShimTest, AFinishedPodIsReleasedOnceAndATerminatingOneIsNot) {
  Relist({{"a", 3, "n1"}, {"b", 3, "n1"}});
  Start();
  Show({.name = "a", .cpus = 3, .node = "n1", .status = R"("phase": "Succeeded")"});
  Show({.name = "b", .cpus = 3, .node = "n1", .metadata = R"("deletionTimestamp": "2030-01-01T00:00:00Z")"});
  Delete("A");
  EXPECT_EQ(Told(), (Lines{"allocation B cpu=3 on n1 ending", "release A"}));
}

TEST_F(ShimTest, PodRecreatedUnderTheSameName) {
  Show({"w-0", 5, "n1", "A"});
  Start();
  Relist({{"w-0", 2, "", "B"}});
  // One message, which the core applies whole before it places anything.
  EXPECT_EQ(Told(), (Lines{"ask B cpu=2", "release A"}));
  Place("A", "n1");
  EXPECT_THAT(Requests(), IsEmpty());
  Place("B", "n1");
  EXPECT_THAT(Request("bind w-0 to n1").body, HasSubstr(R"("uid":"B")"));

  Show({"w-0", 2, "", "C"});
  Answer("bind w-0 to n1", Answered(201));
  EXPECT_EQ(Told(), (Lines{"ask C cpu=2", "release B"}));
}

TEST_F(ShimTest, PodSeenBeforeItsNode) {
  Start();
  Show({"a", 5, "n2"});
  Show({"b", 4});
  EXPECT_EQ(Told(), (Lines{"allocation A cpu=5 on n2", "ask B cpu=4"}));
  ShowNode(TestNode("n2", 8));
  Place("B", "n2");
  EXPECT_EQ(Told(), (Lines{"node n2", "outdated B #1: node n2 lacks cpu"}));
}

TEST_F(ShimTest, PodDeletedBeforeItsPlacementIsRead) {
  Show({"a", 8});
  Start();
  Delete("A");
  Place("A", "n1");
  EXPECT_EQ(Told(), Lines{"release A"});
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(ShimTest, PodDeletedDuringItsBindCall) {
  Relist({{"a", 8}, {"b", 8}});
  Start();
  Place("A", "n1");
  Delete("A");
  Place("B", "n1");
  Answer("bind a to n1", Unanswered());
  Answer("bind b to n1", Answered(201));
  Advance(absl::Hours(1));
  EXPECT_EQ(Told(), (Lines{"confirm B #1", "release A"}));
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(ShimTest, PodBoundElsewhereDuringItsBindCall) {
  Relist({{"a", 8}, {"b", 8}});
  Start();
  Place("A", "n1");
  Show({"a", 8, "n2"});
  Answer("bind a to n1", Answered(409));
  Place("B", "n1");
  EXPECT_EQ(Told(), Lines{"allocation A cpu=8 on n2"});
  EXPECT_EQ(Requests(), Lines{"bind b to n1"});
}

TEST_F(ShimTest, RecoveryTrustsTheBindingsRecordAndReleasesPodsOneByOne) {
  const std::string recorded = R"("labels": {"berth.dev/application": "edited"},
      "annotations": {"berth.dev/bound-application": "ns/x", "berth.dev/bound-user": "u1"})";
  Relist({{.name = "x1", .node = "n1", .metadata = recorded},
          {.name = "x2", .node = "n1", .metadata = recorded},
          {.name = "f", .node = "n1", .scheduler = "other", .status = R"("phase": "Pending")"}});
  Connect();
  EXPECT_EQ(ToldInFull(), (Lines{"shape cpu=1", "node n1", "application ns/x of u1", "foreign F cpu=1 on n1",
                                 "allocation X1 cpu=1 on n1", "allocation X2 cpu=1 on n1"}));
  Delete("X2");
  EXPECT_EQ(ToldInFull(), Lines{"release X2"});
}

TEST_F(ShimTest, ASnapshotListsSentBindingsAsAllocationsAndDropsUnsentOnes) {
  Relist({{"a"}, {"b"}, {"c"}});
  Start();
  Place("A", "n1");
  Place("B", "n1");
  Answer("bind b to n1", Answered(201));
  shim().SetCacheBehind(true);
  Place("C", "n1");
  EXPECT_EQ(Reconnect(), (Lines{"node n1", "allocation A cpu=1 on n1", "allocation B cpu=1 on n1", "ask C cpu=1"}));
  shim().SetCacheBehind(false);
  Answer("bind a to n1", Answered(201));
  EXPECT_THAT(Requests(), IsEmpty());
  // The attempt belongs to the stream that ended.
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(ShimTest, ABindingThatFailsAfterASnapshotBecomesAnAskAgain) {
  Relist({{"a"}, {"b"}});
  Start();
  Place("A", "n1");
  Place("B", "n1");
  Disconnect();
  Answer("bind b to n1", Answered(403));
  Connect();
  EXPECT_EQ(Told(), (Lines{"node n1", "allocation A cpu=1 on n1", "ask B cpu=1"}));
  Answer("bind a to n1", Answered(403));
  EXPECT_EQ(Told(), (Lines{"release A", "ask A cpu=1"}));
}

TEST_F(ShimTest, APredecessorsLastBindingIsSeenBeforeOurFirst) {
  Relist({{"a", 5}, {"b", 5}, {"c", 3}});
  Connect();
  Place("B", "n1");
  Place("C", "n1");
  Advance(Shim::kSettleAfterStart - absl::Milliseconds(1));
  EXPECT_THAT(Requests(), IsEmpty());
  Show({"a", 5, "n1"});
  Advance(absl::Milliseconds(1));
  EXPECT_EQ(Requests(), Lines{"bind c to n1"});
}

TEST_F(ShimTest, NothingIsWrittenOnceSuperseded) {
  Relist({{"a"}, {"b"}});
  Start();
  Place("A", "n1");
  Decide("waiting {ask_ids: 'B' message: 'x'}");
  Answer("bind a to n1", Unanswered());
  Answer("patch b", Unanswered());
  shim().OnSuperseded(absl::AbortedError("taken over"));
  shim().SetCacheBehind(false);
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(ShimTest, APodWithADeviceClaimStaysOutOfTheCore) {
  Start();
  Show({.name = "a", .spec = R"("resourceClaims": [{"name": "gpu"}])"});
  EXPECT_THAT(Told(), IsEmpty());
  EXPECT_THAT(Request("patch a").body, AllOf(HasSubstr(R"("reason":"Unsupported")"), HasSubstr("gpu")));
}

TEST_F(ShimTest, TheCoreHearsTheLabelsOfNamespaces) {
  shim().cache().SetNamespace({"ns", {{"team", "blue"}}});
  Connect();
  EXPECT_EQ(Heard().namespaces().at(0).labels().at("team"), "blue");
  shim().cache().SetNamespace({"ns", {{"team", "red"}}});
  EXPECT_EQ(Heard().namespaces().at(0).labels().at("team"), "red");
  shim().cache().RemoveNamespace("ns");
  EXPECT_EQ(Heard().removed_namespaces().at(0), "ns");
}

TEST_F(ShimTest, TheAntiAffinityOfAPodBoundSinceTheDecisionStopsTheBindingInItsDomain) {
  for (const Node& node : {InZone("n1", "a"), InZone("n2", "a"), InZone("n3", "b")}) ShowNode(node);
  Show(kWeb);
  Start();
  Show(Loner("db", "n2"));
  Show(Loner("elsewhere", "n3", R"("namespaces": ["other"],)"));
  Told();
  Place("WEB", "n1");
  EXPECT_EQ(Told(), Lines{"outdated WEB #1: anti-affinity keeps it away from pod ns/db"});
  Place("WEB", "n3", 2);
  EXPECT_EQ(Requests(), Lines{"bind web to n3"});
}

TEST_F(ShimTest, APodLabelledSinceTheDecisionStopsTheBindingUntilItIsGone) {
  ShowNode(InZone("n1", "a"));
  Relist({Loner("db", ""), {"web", 1, "n1"}});
  Start();
  Show({.name = "web", .node = "n1", .metadata = kWeb.metadata});
  Told();
  Place("DB", "n1");
  EXPECT_EQ(Told(), Lines{"outdated DB #1: anti-affinity keeps it away from pod ns/web"});
  Delete("WEB");
  Place("DB", "n1", 2);
  EXPECT_EQ(Requests(), Lines{"bind db to n1"});
}

TEST_F(ShimTest, APortTakenSinceTheDecisionStopsARetry) {
  const std::string port = R"("initContainers": [{"restartPolicy": "Always", "ports": [{"hostPort": 80}]}])";
  Show({.name = "a", .spec = port});
  Start();
  Place("A", "n1");
  Show({.name = "f", .node = "n1", .scheduler = "other", .spec = port});
  EXPECT_EQ(Told(), Lines{"foreign F cpu=1 on n1"});
  Answer("bind a to n1", Answered(429));
  Advance(absl::Minutes(1));
  EXPECT_EQ(Told(), Lines{"outdated A #1: port 80/TCP of node n1 is in use"});
  Delete("F");
  Place("A", "n1", 2);
  EXPECT_EQ(Requests(), Lines{"bind a to n1"});
}

TEST_F(ShimTest, ASecondPlacementIsAnsweredWithTheBindingUnderWay) {
  ShowNode(TestNode("n2", 8));
  Show({"a"});
  Start();
  Place("A", "n1");
  Place("A", "n2");
  EXPECT_EQ(Requests(), Lines{"bind a to n1"});
  EXPECT_EQ(Told(), Lines{"allocation A cpu=1 on n1"});
}

}  // namespace
}  // namespace berth::k8shim
