#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Lines = Rig::Lines;

constexpr const char* kWaits = "event FailedScheduling on a";

class EventsTest : public ::testing::Test, protected Rig {
 protected:
  EventsTest() : Rig({.max_inflight_bindings = 1, .status_writes_per_second = 1000, .event_writes_per_second = 4}) {
    SeeAllEvents();
    ShowNode(TestNode("n1", 100));
    Show({"a"});
    Start();
  }

  // The condition's write is accepted.
  void Wait(const std::string& message, int repeats = 0, const std::string& uid = "A") {
    Decide(absl::StrCat("waiting {ask_ids: '", uid, "' message: '", message, "' repeats: ", repeats, "}"));
    for (const std::string& line : Requests()) {
      if (line.starts_with("patch ")) Accept(line);
    }
  }

  void Bind(const std::string& name, const std::string& uid) {
    Place(uid, "n1");
    Accept("bind " + name + " to n1");
    Show({name, 1, "n1"});
  }

  void Accept(const std::string& line) { Answer(line, Answered(201)); }

  Lines RequestsAfter(absl::Duration time) {
    Advance(time);
    return Requests();
  }

  const EventWriter::Counts& counts() { return shim().parts().events.counts(); }
};

TEST_F(EventsTest, TheFirstRepeatIsWrittenAtOnceAndTheRestOnceAMinute) {
  Wait("x");
  EXPECT_THAT(Request(kWaits).body,
              AllOf(HasSubstr(R"("type":"Warning")"), HasSubstr(R"("note":"x")"), Not(HasSubstr("series"))));
  Accept(kWaits);
  Wait("x, with other numbers", 1);
  EXPECT_EQ(Request("count to 2").body, R"({"series":{"count":2,"lastObservedTime":"1970-01-01T00:00:01.000000Z"}})");
  Accept("count to 2");
  Wait("x", 2);
  Wait("x", 6);
  EXPECT_THAT(RequestsAfter(absl::Seconds(59)), IsEmpty());
  EXPECT_EQ(RequestsAfter(absl::Seconds(1)), Lines{"count to 7"});
}

TEST_F(EventsTest, NothingIsScheduledOnceAllIsWritten) {
  Wait("x");
  Accept(kWaits);
  Wait("x", 1);
  Accept("count to 2");
  EXPECT_EQ(pending_tasks(), 0);
}

TEST_F(EventsTest, ANewCauseIsANewEventAndOutdatesOneNotSent) {
  Wait("x");
  Accept(kWaits);
  shim().SetCacheBehind(true);
  Wait("y");
  Wait("z");
  shim().SetCacheBehind(false);
  EXPECT_EQ(RequestsAfter(absl::Seconds(1)), Lines{kWaits});
  EXPECT_THAT(Request(kWaits).body, HasSubstr(R"("note":"z")"));
  EXPECT_EQ(counts().outdated, 1);
}

TEST_F(EventsTest, AReconnectIsNoRepeatAndTheCountGoesOn) {
  Wait("x");
  Accept(kWaits);
  Wait("x", 2);
  Accept("count to 3");
  Disconnect();
  Connect();
  Wait("x");
  EXPECT_THAT(RequestsAfter(absl::Hours(1)), IsEmpty());
  Wait("x", 1);
  EXPECT_EQ(Requests(), Lines{"count to 4"});
}

TEST_F(EventsTest, ACauseThatAPredecessorToldGetsAnEventOnlyWhenItRepeats) {
  Show({.name = "a",
        .status =
            R"("conditions": [{"type": "PodScheduled", "status": "False", "reason": "Waiting", "message": "x"}])"});
  Wait("x");
  EXPECT_THAT(RequestsAfter(absl::Hours(1)), IsEmpty());
  Wait("x", 1);
  EXPECT_THAT(Request(kWaits).body, HasSubstr(R"("count":2)"));
}

TEST_F(EventsTest, ACauseThatReturnsAfterAPlacementIsARepeat) {
  Wait("x");
  Accept(kWaits);
  Place("A", "n1");
  Answer("bind a to n1", Answered(403));
  Wait("x");
  EXPECT_EQ(Requests(), Lines{"count to 2"});
}

TEST_F(EventsTest, AnEditOfAPodThatIsHeldBackIsNoRepeat) {
  TestPod pod = {.name = "b", .spec = R"("resourceClaims": [{"name": "gpu"}])"};
  Show(pod);
  Accept("patch b");
  Accept("event FailedScheduling on b");
  pod.version = "2";
  Show(pod);
  EXPECT_THAT(RequestsAfter(absl::Hours(1)),
              Not(::testing::Contains(::testing::AnyOf(HasSubstr("event"), HasSubstr("count")))));
}

TEST_F(EventsTest, AnExpiredEventIsCreatedAgainWithItsCount) {
  Wait("x");
  Accept(kWaits);
  Wait("x", 1);
  Answer("count to 2", Answered(404));
  EXPECT_THAT(Request(kWaits).body, HasSubstr(R"("count":2)"));
}

TEST_F(EventsTest, ALostAnswerMakesNoSecondEvent) {
  Wait("x");
  const std::string body = Request(kWaits).body;
  Answer(kWaits, Unanswered());
  Advance(absl::Seconds(2));
  EXPECT_EQ(Request(kWaits).body, body);
  Answer(kWaits, Answered(409));
  EXPECT_THAT(RequestsAfter(absl::Hours(1)), IsEmpty());
  EXPECT_EQ(counts().failed, 0);
}

TEST_F(EventsTest, AWriteThatKeepsFailingIsGivenUp) {
  Wait("x");
  int tries = 0;
  for (; !RequestsAfter(absl::Minutes(1)).empty(); ++tries) Answer(kWaits, Answered(503));
  EXPECT_EQ(tries, WaitingEvents::kMaxTries);
  EXPECT_EQ(counts().failed, 1);
}

TEST_F(EventsTest, EventsYieldToBindingsAndGoWithTheirPods) {
  for (const char* name : {"b", "c", "d"}) Show({name});
  Place("B", "n1");
  Place("C", "n1");
  Wait("x");
  Wait("x", 0, "D");
  EXPECT_EQ(RequestsAfter(absl::Minutes(1)), Lines{"bind b to n1"});
  Delete("D");
  Accept("bind b to n1");
  EXPECT_EQ(RequestsAfter(absl::Seconds(1)), (Lines{"bind c to n1", "patch a", kWaits}));
  EXPECT_EQ(counts().outdated, 1);
}

TEST_F(EventsTest, EventsYieldToConditionsThatWaitForTheServer) {
  std::string asks;
  for (int i = 0; i < 20; ++i) {
    Show({absl::StrCat("p", i)});
    absl::StrAppend(&asks, " ask_ids: 'P", i, "'");
  }
  Decide("waiting {message: 'x'" + asks + "}");
  EXPECT_THAT(RequestsAfter(absl::Minutes(1)), AllOf(Not(IsEmpty()), ::testing::Each(HasSubstr("patch "))));
}

TEST_F(EventsTest, OnlyOurOwnBindingsAreAnnounced) {
  Show({"b"});
  Show({"b", 1, "n1"});
  Bind("a", "A");
  EXPECT_EQ(Requests(), Lines{"event Scheduled on a"});
  EXPECT_THAT(Request("event Scheduled on a").body, HasSubstr("Assigned ns/a to node n1"));
}

TEST_F(EventsTest, ScheduledEventsKeepToTheRateAndAreDroppedWhenLate) {
  for (int i = 0; i < 100; ++i) {
    Show({absl::StrCat("p", i)});
    Bind(absl::StrCat("p", i), absl::StrCat("P", i));
  }
  for (int tenths = 0; tenths < 200; ++tenths) {
    for (const std::string& line : RequestsAfter(absl::Milliseconds(100))) Accept(line);
  }
  EXPECT_EQ(counts().written, 4 + 40);
  EXPECT_EQ(counts().late, 100 - 44);
  EXPECT_EQ(pending_tasks(), 0);
}

TEST_F(EventsTest, AnOverfilledNodeIsWarnedOnceHoweverItsPodsComeAndGo) {
  Show({"f", 100, "n1"});
  EXPECT_THAT(Requests(), IsEmpty());
  Show({"g", 2, "n1"});
  EXPECT_EQ(Request("event NodeOverfilled on n1").path, "/apis/events.k8s.io/v1/namespaces/default/events");
  EXPECT_THAT(Request("event NodeOverfilled on n1").body, HasSubstr("request 102 of cpu, but only 100"));
  Accept("event NodeOverfilled on n1");
  Delete("G");
  Show({"h", 2, "n1"});
  Advance(NodeEvents::kQuietFor);
  Show({"i", 2, "n1"});
  EXPECT_THAT(Requests(), IsEmpty());
  ShowNode(TestNode("n1", 200));
  ShowNode(TestNode("n1", 50));
  EXPECT_EQ(Requests(), Lines{"event NodeOverfilled on n1"});
}

TEST_F(EventsTest, ARejectedNodeIsWarnedOncePerReason) {
  Decide("rejections {kind: NODE id: 'n1' reason: 'too many labels'}");
  Decide("rejections {kind: NODE id: 'n1' reason: 'too many labels'} rejections {kind: NODE id: 'gone' reason: 'x'}");
  EXPECT_EQ(Requests(), Lines{"event NodeRejected on n1"});
  EXPECT_THAT(Request("event NodeRejected on n1").body, HasSubstr("too many labels"));
}

}  // namespace
}  // namespace berth::k8shim
