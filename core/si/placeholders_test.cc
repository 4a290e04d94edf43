#include <gmock/gmock.h>

#include "core/si/test_manager.h"

namespace berth {
namespace {

std::string Placeholder(const std::string& key, const std::string& more = "") {
  return AskText("x", key, 2, "placeholder: true taskGroupName: 'g' " + more);
}

std::string RealAsk(const std::string& key, int64_t vcore = 2) {
  return AskText("x", key, vcore, "taskGroupName: 'g'");
}

class PlaceholderTest : public testing::Test, public TestManager {
 protected:
  void Begin(int64_t total, const std::string& style = "Soft") {
    ASSERT_TRUE(Register().ok());
    Nodes(NodeText("n1", "CREATE", 2) + NodeText("n2", "CREATE", 2));
    const std::string terms =
        Amounts("placeholderAsk", total) + "executionTimeoutMilliSeconds: 60000 gangSchedulingStyle: '" + style + "'";
    ASSERT_EQ(Apps(AppText("x", terms) + AppText("y")), (Lines{"accepted x", "accepted y"}));
  }

  void Reserve() {
    Begin(4);
    ASSERT_EQ(Asks(Placeholder("p1")), Lines{});
    ASSERT_EQ(Asks(Placeholder("p2")), (Lines{"x/p1 on n1", "x/p2 on n2"}));
  }
};

TEST_F(PlaceholderTest, ARealAskGetsItsPlaceholdersRoomOnceTheManagerConfirms) {
  Reserve();
  EXPECT_TRUE(last_new.placeholder());
  EXPECT_EQ(Apps(), (Lines{"Accepted x", "Running x"}));
  EXPECT_EQ(Asks(AskText("y", "other", 2) + RealAsk("a") + RealAsk("b") + RealAsk("surplus")),
            (Lines{"x/p1 PLACEHOLDER_REPLACED", "x/p2 PLACEHOLDER_REPLACED"}));
  EXPECT_EQ(Asks(ReleaseText("x", "p2", "PLACEHOLDER_REPLACED")), Lines{"x/b on n2"});
  EXPECT_FALSE(last_new.placeholder());
  EXPECT_EQ(last_new.taskgroupname(), "g");
  EXPECT_EQ(Asks(ReleaseText("x", "p1", "PLACEHOLDER_REPLACED")), Lines{"x/a on n1"});
  EXPECT_EQ(Asks(ReleaseText("x", "a")), (Lines{"x/a STOPPED_BY_RM", "x/surplus on n1"}));
  EXPECT_EQ(Asks(ReleaseText("x", "b")), (Lines{"x/b STOPPED_BY_RM", "y/other on n2"}));
}

TEST_F(PlaceholderTest, AnAskThatComesEarlyWaitsForTheWholeGang) {
  Begin(4);
  EXPECT_EQ(Asks(Placeholder("p1") + RealAsk("a")), Lines{});
  EXPECT_EQ(Asks(Placeholder("p2")), (Lines{"x/p1 on n1", "x/p2 on n2", "x/p1 PLACEHOLDER_REPLACED"}));
}

TEST_F(PlaceholderTest, UnusedPlaceholdersTimeOutAndStayBookedUntilConfirmed) {
  Reserve();
  Asks(AskText("y", "other", 2));
  Pass(59 * kSecond);
  EXPECT_EQ(Asks(), Lines{});
  Pass(kSecond);
  EXPECT_EQ(Asks(), (Lines{"x/p1 TIMEOUT", "x/p2 TIMEOUT"}));
  EXPECT_EQ(Asks(ReleaseText("x", "p2", "TIMEOUT")), Lines{"y/other on n2"});
}

TEST_F(PlaceholderTest, PlaceholdersThatAreTooSmallAreGivenUp) {
  Reserve();
  Nodes(NodeText("n3", "CREATE", 3));
  EXPECT_EQ(Asks(RealAsk("a", 3)), (Lines{"x/p1 TIMEOUT", "x/p2 TIMEOUT", "x/a on n3"}));
}

TEST_F(PlaceholderTest, ASoftGangResumes) {
  Begin(6);
  EXPECT_EQ(Asks(Placeholder("p1") + Placeholder("p2") + Placeholder("p3") + RealAsk("a")), Lines{});
  Pass(60 * kSecond);
  EXPECT_THAT(Asks(), testing::ElementsAre("x/p1 TIMEOUT", "x/p2 TIMEOUT", "x/p3 TIMEOUT", "x/a on n1"));
  EXPECT_EQ(Apps(), (Lines{"Accepted x", "Resuming x", "Accepted x", "Running x"}));
}

TEST_F(PlaceholderTest, AHardGangFails) {
  Begin(6, "Hard");
  Asks(Placeholder("p1") + Placeholder("p2") + Placeholder("p3") + RealAsk("a"));
  Pass(60 * kSecond);
  EXPECT_EQ(Asks(), (Lines{"x/p1 TIMEOUT", "x/p2 TIMEOUT", "x/p3 TIMEOUT", "x/a TIMEOUT"}));
  EXPECT_EQ(Apps(), (Lines{"Accepted x", "Failing x", "Failed x"}));
  EXPECT_EQ(Apps(AppText("x")), Lines{"accepted x"});
}

TEST_F(PlaceholderTest, ASwapWhosePlaceholderIsLostTakesAnother) {
  Reserve();
  Asks(RealAsk("a"));
  Nodes(NodeText("n1", "DECOMISSION"));
  EXPECT_EQ(Asks(), (Lines{"x/p1 STOPPED_BY_RM", "x/p2 PLACEHOLDER_REPLACED"}));
  EXPECT_EQ(Asks(ReleaseText("x", "p2", "PLACEHOLDER_REPLACED")), Lines{"x/a on n2"});
}

TEST_F(PlaceholderTest, ASwapWhoseAskIsCancelledFreesTheRoom) {
  Reserve();
  Asks(RealAsk("a") + ReleaseText("x", "a") + AskText("y", "other", 2));
  EXPECT_EQ(Asks(ReleaseText("x", "p1", "PLACEHOLDER_REPLACED")), Lines{"y/other on n1"});
}

TEST_F(PlaceholderTest, RecoveredPlaceholdersAreReplacedAndNothingIsLeft) {
  Begin(4);
  EXPECT_EQ(Asks(Placeholder("p2", "nodeID: 'n2'") + RealAsk("a")), (Lines{"x/p2 on n2", "x/p2 PLACEHOLDER_REPLACED"}));
  EXPECT_EQ(Asks(ReleaseText("x", "p2", "PLACEHOLDER_REPLACED")), Lines{"x/a on n2"});
  Apps("remove {applicationID: 'x'}");
  EXPECT_EQ(state().tasks.size() + state().gangs.size(), 0);
}

}  // namespace

}  // namespace berth
