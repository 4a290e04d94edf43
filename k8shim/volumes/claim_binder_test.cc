#include <gmock/gmock.h>

#include "k8shim/volumes/volume_rig.h"

namespace berth::k8shim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class ClaimBinderTest : public VolumeRig {
 protected:
  // The pod "a" has been placed on n1, and the write for its claim "c" awaits an answer.
  void PlaceUserOf(const std::string& storage_class) {
    ShowClaim("c", storage_class);
    Show(User("a", {"c"}));
    Start();
    Place("A", "n1");
    EXPECT_EQ(Told(), Lines{"allocation A cpu=1 on n1"});
  }

  // Answers the write of the pod's condition, and returns it.
  std::string Condition() {
    std::string body = Request("patch a").body;
    Answer("patch a", Answered(200));
    TestPod pod = User("a", {"c"});
    pod.version = std::to_string(++pod_version_);
    pod.status = R"("conditions": )" + JsonDocument(body).root()["status"]["conditions"].Literal();
    Show(pod);
    return body;
  }

 private:
  int pod_version_ = 1;
};

TEST_F(ClaimBinderTest, TheBindingFollowsTheClaim) {
  ShowVolume("v", {On("n1")});
  PlaceUserOf("local");
  EXPECT_THAT(Request("give v to c").body, AllOf(HasSubstr(R"("resourceVersion":"1")"), HasSubstr(R"("uid":"C")"),
                                                 HasSubstr(R"(bound-by-controller":"yes")")));
  Answer("give v to c", Answered(200));
  ShowVolume("v", {On("n1") + "," + For("c")});
  ShowClaim("c", "local", {"'volumeName': 'v'"});
  EXPECT_THAT(Requests(), IsEmpty());
  ShowBoundClaim("c", "v");
  EXPECT_EQ(Requests(), Lines{"bind a to n1"});
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(ClaimBinderTest, AVolumeThatAUserSetAsideIsNotMarkedAsTheControllers) {
  ShowVolume("v", {For("c", "")});
  PlaceUserOf("local");
  EXPECT_THAT(Request("give v to c").body, Not(HasSubstr("bound-by-controller")));
}

TEST_F(ClaimBinderTest, AChosenVolumeIsNotGivenTwiceAndIsFreeAgainWhenItsPodGoes) {
  ShowVolume("v", {On("n1")});
  ShowClaim("d", "local");
  Show(User("b", {"d"}));
  PlaceUserOf("local");
  Place("B", "n1");
  EXPECT_EQ(Told(), (Lines{"ask B cpu=1", "outdated B #1: node n1 does not suit claim ns/d"}));
  EXPECT_EQ(Requests(), Lines{"give v to c"});
  Delete("A");
  Advance(VolumeTracker::kGatherFor);
  EXPECT_EQ(Told(), (Lines{"ask B cpu=1", "release A"}));
}

TEST_F(ClaimBinderTest, PodsThatShareAClaimFollowItsFirstNode) {
  ShowClaim("c", "csi");
  Relist({User("a", {"c"}), User("b", {"c"})});
  Start();
  Decide("placements {ask_id: 'A' node: 'n1' attempt: 1} placements {ask_id: 'B' node: 'n2' attempt: 2}");
  EXPECT_EQ(Told(),
            (Lines{"allocation A cpu=1 on n1", "ask B cpu=1", "outdated B #2: node n2 does not suit claim ns/c"}));
  ShowClaim("c", "csi", Selected("n1"));
  Answer("provision c on n1", Answered(200));
  Place("B", "n1", 3);
  ShowVolume("v");
  ShowBoundClaim("c", "v");
  EXPECT_EQ(Requests(), (Lines{"bind a to n1", "bind b to n1"}));
}

TEST_F(ClaimBinderTest, ASnapshotListsAPodThatAwaitsItsClaimWithItsTokens) {
  PlaceUserOf("csi");
  Disconnect();
  Heard();
  Connect();
  const v1::Update snapshot = Heard();
  ASSERT_EQ(snapshot.allocations_size(), 1);
  EXPECT_EQ(snapshot.shapes().at(0).constraints().tokens().at(0).pool(), "volumes of csi.io");
  Disconnect();
  ShowVolume("v");
  ShowBoundClaim("c", "v");
  EXPECT_EQ(Requests(), (Lines{"provision c on n1", "bind a to n1"}));
}

TEST_F(ClaimBinderTest, ASlowClaimGivesItsRoomBackAndThePodReturnsWhenItIsBound) {
  PlaceUserOf("csi");
  Answer("provision c on n1", Answered(200));
  ShowClaim("c", "csi", Selected("n1"));
  Advance(ClaimBinder::kSlowAfter);
  EXPECT_THAT(Condition(), HasSubstr("holds room on node n1 until the claim ns/c is bound"));
  Advance(absl::Minutes(10) - ClaimBinder::kSlowAfter);
  EXPECT_EQ(Told(), Lines{"release A"});
  EXPECT_THAT(Condition(), HasSubstr("claim ns/c was not bound within 10m"));
  Advance(absl::Minutes(9));
  EXPECT_THAT(Told(), IsEmpty());
  ShowVolume("v");
  ShowBoundClaim("c", "v");
  EXPECT_EQ(Told(), Lines{"ask A cpu=1"});
}

TEST_F(ClaimBinderTest, AProvisionerThatGivesUpSendsThePodBackAfterAPause) {
  PlaceUserOf("csi");
  Answer("provision c on n1", Answered(200));
  EXPECT_THAT(Told(), IsEmpty());
  ShowClaim("c", "csi");
  EXPECT_EQ(Told(), Lines{"release A"});
  EXPECT_THAT(Condition(), HasSubstr("claim ns/c could not be provisioned for node n1"));
  Advance(absl::Seconds(1));
  EXPECT_EQ(Told(), Lines{"ask A cpu=1"});
  Place("A", "n2", 2);
  EXPECT_EQ(Requests(), Lines{"provision c on n2"});
}

TEST_F(ClaimBinderTest, AnUnansweredWriteIsRepeatedUnlessTheWatchShowsIt) {
  PlaceUserOf("csi");
  Answer("provision c on n1", Unanswered());
  Advance(absl::Milliseconds(200));
  Answer("provision c on n1", Answered(409));
  ShowClaim("c", "csi", Selected("n1"));
  Advance(absl::Seconds(1));
  EXPECT_THAT(Requests(), IsEmpty());
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(ClaimBinderTest, ARefusedWriteIsShown) {
  PlaceUserOf("csi");
  Answer("provision c on n1", Answered(403, "not allowed"));
  EXPECT_EQ(Told(), Lines{"release A"});
  EXPECT_THAT(Condition(), AllOf(HasSubstr("claim ns/c"), HasSubstr("not allowed")));
}

TEST_F(ClaimBinderTest, AVolumeThatAnotherClaimGetsFreesTheRoom) {
  ShowVolume("v");
  PlaceUserOf("local");
  ShowVolume("v", {For("another")});
  EXPECT_EQ(Told(), Lines{"release A"});
  EXPECT_THAT(Condition(), HasSubstr("did not get the volume v"));
}

TEST_F(ClaimBinderTest, AVolumeMadeOutOfReachIsNeverBoundTo) {
  PlaceUserOf("csi");
  Answer("provision c on n1", Answered(200));
  ShowVolume("v", {On("n3")});
  ShowBoundClaim("c", "v");
  EXPECT_EQ(Requests(), Lines{"patch a"});
  EXPECT_THAT(Condition(), HasSubstr("which node n1 does not reach"));
}

TEST_F(ClaimBinderTest, ANodeThatGoesFreesThePod) {
  PlaceUserOf("csi");
  shim().cache().RemoveNode("n1");
  Advance({});
  EXPECT_EQ(Told(), (Lines{"release A", "remove node n1"}));
}

}  // namespace
}  // namespace berth::k8shim
