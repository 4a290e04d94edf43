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

TestPod Showing(const std::string& message, const std::string& version) {
  return {.name = "a",
          .version = version,
          .status = R"("conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable",
                       "message": ")" +
                    message + "\"}]"};
}

class ConditionsTest : public ::testing::Test, protected Rig {
 protected:
  ConditionsTest() : Rig({.max_inflight_bindings = 1, .status_writes_per_second = 4}) {
    ShowNode(TestNode("n1", 4));
    Show({"a"});
    Start();
  }

  void Wait(const std::string& message, const std::string& uid = "A") {
    Decide(absl::StrCat("waiting {ask_ids: '", uid, "' needs_node: true message: '", message, "'}"));
  }

  Lines RequestsMuchLater() {
    Advance(absl::Minutes(5));
    return Requests();
  }
};

TEST_F(ConditionsTest, APatchIsConditionalOnTheVersionSeenUnbound) {
  Wait("no \"room\"");
  EXPECT_EQ(Request("patch a").verb, Verb::kStrategicMergePatch);
  EXPECT_EQ(Request("patch a").path, "/api/v1/namespaces/ns/pods/a/status");
  EXPECT_EQ(
      Request("patch a").body,
      R"({"metadata":{"uid":"A","resourceVersion":"1","annotations":{"berth.dev/waiting-cause":"1355b0d4302a17c7"}},)"
      R"("status":{"conditions":[{"type":"PodScheduled",)"
      R"("status":"False","reason":"Unschedulable","message":"no \"room\"",)"
      R"("lastTransitionTime":"1970-01-01T00:00:01Z"}]}})");
}

TEST_F(ConditionsTest, OnlyTheLackOfANodeIsUnschedulable) {
  Decide("waiting {ask_ids: 'A' message: 'denied'}");
  EXPECT_THAT(Request("patch a").body, HasSubstr(R"("reason":"Waiting")"));
}

TEST_F(ConditionsTest, ARejectedAskShowsWhyItsShapeWasRejected) {
  Decide("rejections {kind: SHAPE id: '1' reason: 'too many terms'} rejections {kind: ASK id: 'A' reason: 'no shape'}");
  EXPECT_THAT(Request("patch a").body, AllOf(HasSubstr(R"("reason":"Rejected")"), HasSubstr("too many terms")));
}

TEST_F(ConditionsTest, WhatThePodShowsIsNotWrittenAgain) {
  Wait("x");
  Wait("x");
  Answer("patch a", Answered(200));
  Wait("x");
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
  Show(Showing("x", "2"));
  Wait("x");
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(ConditionsTest, ARepeatIsNotWrittenAndLosesNothingUnwritten) {
  shim().SetCacheBehind(true);
  Wait("x");
  Decide("waiting {ask_ids: 'A' needs_node: true message: 'y' repeats: 1}");
  shim().SetCacheBehind(false);
  EXPECT_EQ(RequestsMuchLater(), Lines{"patch a"});
  Answer("patch a", Answered(200));
  Show(Showing("x", "2"));
  Decide("waiting {ask_ids: 'A' needs_node: true message: 'z' repeats: 2}");
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
}

TEST_F(ConditionsTest, ThePodRemembersItsCauseWhateverTheNumbersAndTheirOrder) {
  const auto refuse = [this](const std::string& text) {
    Decide("waiting {ask_ids: 'A' needs_node: true " + text + "}");
  };
  refuse("message: 'x' refusals {rule: NODE_RESOURCE subject: 'cpu' nodes: 2} refusals {rule: NODE_CORDONED nodes: 1}");
  const std::string body = Request("patch a").body;
  const size_t start = body.find(R"("annotations")");
  TestPod shown = Showing("x", "2");
  shown.metadata = body.substr(start, body.find('}', start) + 1 - start);
  Answer("patch a", Answered(200));
  Show(shown);
  Disconnect();
  Connect();
  refuse("message: 'y' refusals {rule: NODE_CORDONED nodes: 9} refusals {rule: NODE_RESOURCE subject: 'cpu' nodes: 3}");
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
  refuse("message: 'z' refusals {rule: NODE_CORDONED nodes: 9} refusals {rule: NODE_RESOURCE subject: 'gpu' nodes: 3}");
  EXPECT_EQ(Requests(), Lines{"patch a"});
}

TEST_F(ConditionsTest, ACauseThatReturnsIsWrittenAlthoughTheCacheStillShowsIt) {
  Show(Showing("x", "2"));
  Wait("y");
  Answer("patch a", Answered(200));
  Wait("x");
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
  Show(Showing("y", "3"));
  EXPECT_THAT(Request("patch a").body, AllOf(HasSubstr(R"("resourceVersion":"3")"), HasSubstr(R"("message":"x")"),
                                             Not(HasSubstr("lastTransitionTime"))));
}

TEST_F(ConditionsTest, AConflictIsRetriedOnTheNewVersionWithTheLatestCause) {
  Wait("x");
  Answer("patch a", Answered(409));
  Show({.name = "a", .version = "2"});
  Wait("y");
  EXPECT_EQ(RequestsMuchLater(), Lines{"patch a"});
  EXPECT_THAT(Request("patch a").body, AllOf(HasSubstr(R"("resourceVersion":"2")"), HasSubstr(R"("message":"y")")));
}

TEST_F(ConditionsTest, IsNotRetriedOnceThePodIsPlaced) {
  Wait("x");
  Place("A", "n1");
  Answer("bind a to n1", Answered(201));
  Answer("patch a", Answered(409));
  Wait("late");
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
}

TEST_F(ConditionsTest, IsNotRetriedOnceThePodIsGone) {
  Wait("x");
  Answer("patch a", Answered(500));
  Delete("A");
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
}

TEST_F(ConditionsTest, DiesWithItsStream) {
  Wait("x");
  Answer("patch a", Answered(500));
  Disconnect();
  EXPECT_THAT(RequestsMuchLater(), IsEmpty());
}

TEST_F(ConditionsTest, WaitsWhileBindingsDo) {
  Show({"b"});
  Show({"c"});
  Place("B", "n1");
  Place("C", "n1");
  Wait("x");
  EXPECT_EQ(RequestsMuchLater(), Lines{"bind b to n1"});
  Answer("bind b to n1", Answered(201));
  EXPECT_EQ(RequestsMuchLater(), (Lines{"bind c to n1", "patch a"}));
}

TEST_F(ConditionsTest, KeepsToItsRateAfterABurst) {
  for (int i = 0; i < 100; ++i) {
    Show({absl::StrCat("p", i)});
    Wait("x", absl::StrCat("P", i));
  }
  int writes = 0;
  for (int tenths = 0; tenths <= 100; ++tenths, Advance(absl::Milliseconds(100))) {
    for (; !Requests().empty(); ++writes) Answer(Requests().front(), Answered(200));
  }
  EXPECT_EQ(writes, 4 + 40);
}

}  // namespace
}  // namespace berth::k8shim
