#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = Rig::Lines;

constexpr absl::Duration kPastAnyBackoff = absl::Seconds(10);

ApiResult OverBudget() {
  ApiResult result = Answered(429);
  result.causes = {"DisruptionBudget"};
  return result;
}

// n1 runs a, b and the foreign f, and p waits.
class PreemptionTest : public ::testing::Test, protected Rig {
 protected:
  PreemptionTest() {
    ShowNode(TestNode("n1", 8));
    Relist({{"a", 1, "n1"}, {"b", 1, "n1"}, {"f", 1, "n1", "", "other"}, {"p"}});
    Start();
  }

  void Plan(const std::string& victims, const std::string& message = "for p") {
    Decide(absl::StrCat("reservations {ask_id: 'P' node: 'n1'} disruptions {id: 7 ask_id: 'P' victim_ids: [", victims,
                        "] message: '", message, "'}"));
  }

  // The request must be the only one.
  void Accept(const std::string& line) {
    ASSERT_EQ(Requests(), Lines{line});
    Answer(line, Answered(201));
  }

  void Nominate(const std::string& victims) {
    Plan(victims);
    Accept("nominate p for n1");
  }

  void ShowEnding(const std::string& name) {
    Show({.name = name, .node = "n1", .metadata = R"("deletionTimestamp": "2030-01-01T00:00:00Z")"});
  }

  Lines RequestsLater() {
    Advance(kPastAnyBackoff);
    return Requests();
  }
};

TEST_F(PreemptionTest, TheNominationIsStoredBeforeTheEviction) {
  Plan("'A'");
  EXPECT_EQ(Request("nominate p for n1").body, R"({"metadata":{"uid":"P"},"status":{"nominatedNodeName":"n1"}})");
  Answer("nominate p for n1", Unanswered());
  Advance(kPastAnyBackoff);
  Accept("nominate p for n1");
  EXPECT_EQ(Request("evict a").path, "/api/v1/namespaces/ns/pods/a/eviction");
  EXPECT_THAT(Request("evict a").body, HasSubstr(R"("deleteOptions":{"preconditions":{"uid":"A"}})"));
  Accept("evict a");
  EXPECT_THAT(Request("event Preempted on a").body, HasSubstr(R"("note":"for p")"));
  Accept("event Preempted on a");
  Advance(absl::Hours(1));
  EXPECT_THAT(Requests(), IsEmpty());
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(PreemptionTest, ALongNoteIsCutBetweenCharacters) {
  Plan("'A'", std::string(1023, 'x') + "\u00e9");
  Accept("nominate p for n1");
  Accept("evict a");
  EXPECT_THAT(Request("event Preempted on a").body, HasSubstr("\"" + std::string(1023, 'x') + "\""));
}

TEST_F(PreemptionTest, NothingIsStoppedIfADryRunIsRefused) {
  shim().cache().SetBudget({"ns/web", "ns", {}, 2});
  Told();
  Nominate("'A', 'B'");
  Accept("try evicting a");
  Answer("try evicting b", OverBudget());
  EXPECT_EQ(Told(), Lines{"plan 7 refused for B by ns/web"});
  Decide("reservations {ask_id: 'P'}");
  Accept("nominate p for nothing");
  EXPECT_THAT(RequestsLater(), IsEmpty());
}

TEST_F(PreemptionTest, ALateRefusalIsReportedAfterTheVictimsThatWereStopped) {
  Nominate("'A', 'B'");
  Accept("try evicting a");
  Accept("try evicting b");
  Accept("evict a");
  Answer("evict b", Answered(403));
  Advance(absl::Seconds(1));
  EXPECT_THAT(Told(), IsEmpty());
  ShowEnding("a");
  Advance(absl::Seconds(1));
  EXPECT_EQ(Told(), (Lines{"allocation A cpu=1 on n1 ending", "plan 7 refused for B"}));
}

TEST_F(PreemptionTest, VictimsThatAreEndingOrGoneAreSkipped) {
  Plan("'A', 'UNKNOWN', 'B'");
  ShowEnding("a");
  Told();
  Accept("nominate p for n1");
  Accept("try evicting b");
  Answer("evict b", Answered(404));
  EXPECT_THAT(RequestsLater(), IsEmpty());
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(PreemptionTest, AForeignPodIsNeverEvicted) {
  Nominate("'A', 'F'");
  EXPECT_THAT(RequestsLater(), IsEmpty());
  EXPECT_EQ(Told(), Lines{"plan 7 refused for F"});
}

TEST_F(PreemptionTest, ThrottlingIsRetriedOnlySoOften) {
  Nominate("'A'");
  for (int i = 0; i < Evictor::kMaxTries; ++i) {
    EXPECT_THAT(Told(), IsEmpty());
    Answer("evict a", Answered(429));
    Advance(kPastAnyBackoff);
  }
  EXPECT_EQ(Told(), Lines{"plan 7 refused for A"});
}

TEST_F(PreemptionTest, AnEvictionWhoseAnswerWasLostStillGetsItsEvent) {
  Nominate("'A'");
  Answer("evict a", Unanswered());
  ShowEnding("a");
  EXPECT_EQ(RequestsLater(), Lines{"event Preempted on a"});
}

class OutdatedPlanTest : public PreemptionTest, public ::testing::WithParamInterface<void (*)(Rig&)> {};

TEST_P(OutdatedPlanTest, StopsNothing) {
  Plan("'A'");
  GetParam()(*this);
  Answer("nominate p for n1", Answered(200));
  EXPECT_THAT(RequestsLater(), ::testing::Not(Contains("evict a")));
  EXPECT_THAT(Told(), Contains("plan 7 outdated"));
}

INSTANTIATE_TEST_SUITE_P(Causes, OutdatedPlanTest,
                         ::testing::Values(
                             +[](Rig& rig) { rig.Delete("P"); }, +[](Rig& rig) { rig.Place("P", "n1"); },
                             +[](Rig& rig) { rig.Show({"p", 1, "n2"}); },
                             +[](Rig& rig) { rig.Decide("reservations {ask_id: 'P'}"); },
                             +[](Rig& rig) { rig.Decide("reservations {ask_id: 'P' node: 'n2'}"); },
                             +[](Rig& rig) { rig.Advance(Evictor::kPlanLasts); }));

TEST_F(PreemptionTest, APlanWithoutAReservationIsOutdatedUnlessItHasNoPreemptor) {
  Decide("disruptions {id: 1 ask_id: 'P' victim_ids: 'A'} disruptions {id: 2 victim_ids: 'B'}");
  EXPECT_EQ(Told(), Lines{"plan 1 outdated"});
  EXPECT_EQ(Requests(), Lines{"evict b"});
}

TEST_F(PreemptionTest, APlanDiesWithItsStreamAndTheReservationReturns) {
  Plan("'A'");
  Disconnect();
  Connect();
  EXPECT_EQ(Heard().asks(0).reserved_node(), "n1");
  Accept("nominate p for n1");
  EXPECT_THAT(RequestsLater(), IsEmpty());
}

TEST_F(PreemptionTest, AStoredNominationIsReturnedAndNotWrittenAgain) {
  Disconnect();
  Show({.name = "p", .status = R"("nominatedNodeName": "n1")"});
  Connect();
  EXPECT_EQ(Heard().asks(0).reserved_node(), "n1");
  Plan("'A'");
  EXPECT_EQ(Requests(), Lines{"evict a"});
}

TEST_F(PreemptionTest, AFailedBindingClearsTheNomination) {
  Decide("reservations {ask_id: 'P' node: 'n1'}");
  Accept("nominate p for n1");
  Place("P", "n1");
  Answer("bind p to n1", Answered(403));
  EXPECT_EQ(Requests(), Lines{"nominate p for nothing"});
}

TEST_F(PreemptionTest, EvictionsWaitForTheCacheAndThenGoBeforeBindings) {
  shim().SetCacheBehind(true);
  Place("P", "n1");
  Decide("disruptions {id: 2 victim_ids: 'B'}");
  EXPECT_THAT(RequestsLater(), IsEmpty());
  shim().SetCacheBehind(false);
  EXPECT_EQ(RequestsLater(), (Lines{"evict b", "bind p to n1"}));
}

}  // namespace
}  // namespace berth::k8shim
