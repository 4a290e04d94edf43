#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8shim/gangs/gang_rig.h"

namespace berth::k8shim {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = Rig::Lines;

class GangsTest : public ::testing::Test, protected GangRig {
 protected:
  GangsTest() { Start(); }
};

constexpr const char* kJob = R"("ownerReferences": [{"controller": true, "kind": "Job", "name": "j", "uid": "J"}])";

TEST_F(GangsTest, DeclaresAGangOnceAndRemovesItWithItsLastMember) {
  Show(Member("a", 2));
  Show(Member("b", 2, "", kJob));
  EXPECT_EQ(Told(), (Lines{"gang ns/Gang/g", "ask A cpu=1", "ask B cpu=1"}));
  const v1::Update update = Heard();
  EXPECT_EQ(update.gangs(0).groups(0).min(), 2);
  for (const v1::Ask& ask : update.asks()) {
    EXPECT_EQ(ask.gang(), "ns/Gang/g");
    EXPECT_EQ(ask.application(), update.gangs(0).application());
  }
  Delete("B");
  EXPECT_EQ(Told(), Lines{"release B"});
  Delete("A");
  EXPECT_EQ(Told(), (Lines{"release A", "remove gang ns/Gang/g"}));
}

TEST_F(GangsTest, TheBindingRecordsTheStartOrThatTheGangDissolved) {
  Show(Member("a", 2));
  Show(Member("b", 2));
  Decide("placements {ask_id: 'A' node: 'n1' gang_start_time: 42} placements {ask_id: 'B' node: 'n1'}");
  EXPECT_THAT(Request("bind a to n1").body, HasSubstr(R"("berth.dev/bound-gang-start":"42")"));
  EXPECT_THAT(Request("bind b to n1").body, HasSubstr(R"("berth.dev/bound-gang-start":"dissolved")"));
}

TEST_F(GangsTest, TrustsTheRecordOfABoundMemberOnly) {
  Show(Member("a", 2));
  EXPECT_EQ(Declared().start_time(), 0);
  Show(Member("b", 2, "n1"));
  EXPECT_EQ(Declared().start_time(), 7);
}

TEST_F(GangsTest, RecoversThatAGangDissolved) {
  Show(Annotated(
      "a", {{"berth.dev/gang", "g"}, {"berth.dev/gang-size", "2"}, {"berth.dev/bound-gang-start", "dissolved"}}, "n1"));
  EXPECT_TRUE(Declared().dissolved());
}

TEST_F(GangsTest, GivesTheNextStreamTheLastStatus) {
  Show(Member("a", 3));
  Decide("gangs {id: 'ns/Gang/g' state: STARTED start_time: 9 groups {slots {key: 'n1' value: 2} timed_out: 1}}");
  const v1::Gang gang = Declared();
  EXPECT_EQ(gang.start_time(), 9);
  EXPECT_EQ(gang.groups(0).slots().at("n1"), 2);
  EXPECT_EQ(gang.groups(0).timed_out(), 1);
}

TEST_F(GangsTest, ABoundMemberKeepsItsNodeRulesForItsSlot) {
  TestPod pod = Member("a", 2, "n1");
  pod.spec = R"("nodeSelector": {"disk": "ssd"})";
  Show(pod);
  EXPECT_EQ(Heard().shapes(0).constraints().node_selector().at("disk"), "ssd");
}

TEST_F(GangsTest, AMemberThatDisagreesHoldsTheGangBackUntilItGoes) {
  Show(Member("a", 2));
  Told();
  Show(Member("b", 3));
  EXPECT_EQ(Told(), (Lines{"release A", "remove gang ns/Gang/g"}));
  EXPECT_THAT(Obstacle("A"), HasSubstr(R"(disagree on berth.dev/gang-size, with "2" and "3")"));
  Delete("B");
  EXPECT_EQ(Told(), (Lines{"gang ns/Gang/g", "ask A cpu=1"}));
}

TEST_F(GangsTest, OnceUnderWayOnlyTheFaultyPodIsHeldBack) {
  Show(Member("a", 3, "n1"));
  Told();
  Show(Member("bad", -1));
  Show(Member("stranger", 3, "", R"("labels": {"berth.dev/app-id": "other"})"));
  Show(Member("good", 3));
  EXPECT_EQ(Told(), Lines{"ask GOOD cpu=1"});
  EXPECT_THAT(Obstacle("BAD"), HasSubstr("This pod cannot join gang ns/Gang/g: berth.dev/gang-size must be"));
  EXPECT_THAT(Obstacle("STRANGER"), HasSubstr("need one berth.dev/app-id"));
}

TEST_F(GangsTest, NamesTheFieldThatIsWrong) {
  const auto with = [](Annotations more) {
    more.insert({{"berth.dev/gang", "g"}, {"berth.dev/gang-size", "2"}});
    return more;
  };
  const std::pair<Annotations, const char*> cases[] = {
      {{{"berth.dev/gang", "g"}}, "none of its pods has berth.dev/gang-size"},
      {{{"berth.dev/gang-size", "2"}}, "berth.dev/gang is missing or empty"},
      {with({{"berth.dev/gang-size", "two"}}),
       R"(berth.dev/gang-size must be a whole number from 1 to 10000, not "two")"},
      {with({{"berth.dev/gang-size", "0"}}), "berth.dev/gang-size must be"},
      {with({{"berth.dev/gang-size", "10001"}}), "berth.dev/gang-size asks for 10001 members; the most is 10000"},
      {with({{"berth.dev/gang", std::string(600, 'x')}}), "berth.dev/gang is longer than 512 bytes"},
      {with({{"berth.dev/gang-required-domain", "a b"}}), "berth.dev/gang-required-domain must be the key"},
      {with({{"berth.dev/gang-required-domain", "a"}, {"berth.dev/gang-preferred-domain", "b"}}), "it has both"},
      {with({{"berth.dev/gang-claim-timeout", "90"}}), "berth.dev/gang-claim-timeout must be"},
      {with({{"berth.dev/gang-claim-timeout", "inf"}}), "berth.dev/gang-claim-timeout must be"},
      {with({{"scheduling.k8s.io/group-name", "v"}}),
       "berth.dev/gang and scheduling.k8s.io/group-name each name a gang"},
  };
  for (const auto& [annotations, want] : cases) {
    SCOPED_TRACE(want);
    Show(Annotated("a", annotations));
    EXPECT_THAT(Obstacle("A"), HasSubstr(want));
    EXPECT_THAT(Told(), IsEmpty());
    Delete("A");
  }
}

TEST_F(GangsTest, AnyMemberMayGiveTheSettings) {
  Show(Member("a", 2));
  Show(Annotated("b", {{"berth.dev/gang", "g"},
                       {"berth.dev/gang-preferred-domain", "rack"},
                       {"berth.dev/gang-claim-timeout", "never"}}));
  const v1::Gang gang = Declared();
  EXPECT_EQ(gang.domain().keys(0), "rack");
  EXPECT_TRUE(gang.domain().preferred());
  EXPECT_LT(gang.claim_timeout(), 0);
}

TEST_F(GangsTest, TellsMembersWhyTheCoreRejectedTheGang) {
  Show(Member("a", 2));
  Decide(R"(rejections {kind: GANG id: 'ns/Gang/g' reason: 'too odd'}
            waiting {ask_ids: 'A' refusals {rule: GANG_UNKNOWN subject: 'ns/Gang/g'} message: 'not declared'})");
  EXPECT_THAT(Request("patch a").body, HasSubstr("Gang ns/Gang/g cannot be scheduled: too odd."));
}

TEST_F(GangsTest, EvictsForAGangOnlyWhileItWaits) {
  Show({.name = "low", .node = "n1"});
  Show({.name = "lower", .node = "n1"});
  Show(Member("a", 1));
  Told();
  Decide("disruptions {id: 1 gang: 'ns/Gang/gone' victim_ids: 'LOW'}");
  EXPECT_EQ(Told(), Lines{"plan 1 outdated"});
  Decide("disruptions {id: 2 gang: 'ns/Gang/g' victim_ids: ['LOW', 'LOWER']}");
  EXPECT_EQ(Requests(), Lines{"try evicting low"});
  Decide("gangs {id: 'ns/Gang/g' state: STARTED start_time: 9}");
  Answer("try evicting low", Answered(201));
  Decide("disruptions {id: 3 gang: 'ns/Gang/g' victim_ids: 'LOW'}");
  EXPECT_EQ(Told(), (Lines{"plan 2 outdated", "plan 3 outdated"}));
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(GangsTest, OnlyMembersThatSucceededInThisRunNeedNoReplacement) {
  for (const char* name : {"a", "b", "c", "d"}) Show(Member(name, 4, "n1"));
  Finish(Member("a", 4, "n1"));
  Finish(Member("b", 4, "n1"), "Failed");
  Finish(Member("c", 4, "n1", R"("deletionTimestamp": "2026-01-01T00:00:00Z")"));
  Finish(Annotated("old", {{"berth.dev/gang", "g"}, {"berth.dev/bound-gang-start", "3"}}, "n1"));
  Watch(kFinished).remove("ns/a");
  EXPECT_EQ(Declared().groups(0).finished(), 1);
}

TEST_F(GangsTest, AJobWithoutLivePodsNeedsOnlyTheRestOfItsMembers) {
  Show(Member("a", 2, "n1", kJob));
  Finish(Member("a", 2, "n1", kJob));
  Show(Member("of-another-run", 2));
  EXPECT_EQ(Declared().groups(0).finished(), 0);
  Delete("OF-ANOTHER-RUN");
  Show(Member("replacement", 2, "", kJob));
  EXPECT_EQ(Declared().groups(0).finished(), 1);
}

TEST_F(GangsTest, StoresProgressOnOneMemberAndReadsItBack) {
  Show(Member("a", 3, "n1"));
  Show(Member("b", 3, "n1"));
  Finish(Member("a", 3, "n1"));
  Decide("gangs {id: 'ns/Gang/g' state: RUNNING start_time: 7 groups {timed_out: 1}}");
  Answer("event GangScheduling on b", Answered(201));
  Advance(absl::Seconds(1));
  ASSERT_EQ(Requests(), Lines{"patch b"});
  const JsonDocument patch(Request("patch b").body);
  const std::string record = patch.root()["metadata"]["annotations"]["berth.dev/gang-progress"].String();

  Delete("B");
  Show(Annotated("b", {{"berth.dev/gang", "g"}, {"berth.dev/gang-size", "3"}, {"berth.dev/gang-progress", record}},
                 "n1"));
  const v1::Gang gang = Declared();
  EXPECT_EQ(gang.groups(0).finished(), 1);
  EXPECT_EQ(gang.groups(0).timed_out(), 1);
}

TEST_F(GangsTest, ADriversEndFreesTheRoomAndTheNextDriverStartsAfresh) {
  constexpr const char* kDriver = R"("labels": {"spark-role": "driver"})";
  Show(Member("driver", 3, "n1", kDriver));
  Show(Member("executor", 3, "n1"));
  Told();
  Finish(Member("driver", 3, "n1", kDriver));
  EXPECT_THAT(Told(), ::testing::Contains("remove gang ns/Gang/g"));
  Show(Member("next", 3, "", kDriver));
  EXPECT_THAT(Obstacle("NEXT"), HasSubstr("its driver has ended"));
  Delete("EXECUTOR");
  EXPECT_EQ(Declared().start_time(), 0);
}

TEST_F(GangsTest, FlagsAGangThatStaysPartlyBound) {
  Show(Member("a", 2));
  Show(Member("b", 2));
  Decide("gangs {id: 'ns/Gang/g' state: STARTED start_time: 7}");
  Show(Member("a", 2, "n1"));
  Advance(absl::Minutes(15) - absl::Seconds(1));
  EXPECT_THAT(Requests(), IsEmpty());
  Advance(absl::Seconds(1));
  EXPECT_THAT(Request("event GangScheduling on a").body, HasSubstr("only 1 of its 2 required members are bound"));
}

TEST_F(GangsTest, FailsTheMembersOfAFailedGangAndNeverOffersThemAgain) {
  Show(Member("a", 2));
  Decide("gangs {id: 'ns/Gang/g' state: FAILED}");
  EXPECT_THAT(Request("fail a").body, HasSubstr(R"("reason":"ResourceReservationTimeout")"));
  Disconnect();
  Connect();
  EXPECT_EQ(Told(), Lines{"node n1"});
  Show(Member("late", 2));
  EXPECT_THAT(Requests(), ::testing::Contains("fail late"));
}

}  // namespace
}  // namespace berth::k8shim
