#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = Rig::Lines;

// Of the application ns/x, created in the given second. Its queue, user and group are all called `who`.
TestPod Member(const std::string& name, int second, const std::string& who, const std::string& node = "") {
  return {.name = name,
          .node = node,
          .metadata = absl::StrCat(R"("creationTimestamp": "2030-01-01T00:00:0)", second,
                                   R"(Z", "labels": {"applicationId": "x", "queue": ")", who,
                                   R"(", "berth.dev/user": ")", who, R"(", "berth.dev/groups": ")", who, R"("})")};
}

// As the watch shows it after a Binding for the user and group "first" in root.first.
TestPod Recorded(TestPod pod, const std::string& originator) {
  pod.node = "n1";
  absl::StrAppend(&pod.metadata, R"(, "annotations": {"berth.dev/bound-application": "ns/x",
      "berth.dev/bound-queue": "root.first", "berth.dev/bound-user": "first", "berth.dev/bound-groups": "[\"first\"]",
      "berth.dev/bound-originator": ")",
                  originator, R"("})");
  return pod;
}

class FeedTest : public ::testing::Test, protected Rig {
 protected:
  FeedTest() { ShowNode(TestNode("n1", 8)); }

  // Each application that was sent, as "queue user groups", and then each originator.
  Lines Claims() {
    const v1::Update update = Heard();
    Lines lines;
    for (const v1::Application& it : update.applications()) {
      lines.push_back(absl::StrCat(it.queue(), it.recorded_queue().empty() ? " " : " (recorded) ", it.user(), " ",
                                   absl::StrJoin(it.groups(), ",")));
    }
    for (const v1::Allocation& it : update.allocations()) {
      if (it.preemption().originator()) lines.push_back("originator " + it.name());
    }
    for (const v1::Ask& it : update.asks()) {
      if (it.preemption().originator()) lines.push_back("originator " + it.name());
    }
    return lines;
  }

  void PlaceAsFirst(const std::string& uid) {
    Decide("placements {ask_id: '" + uid + "' node: 'n1' application: 'ns/x' queue: 'root.first' user: 'first'}");
  }
};

TEST_F(FeedTest, TheOldestPodSpeaksInWhateverOrderPodsAreSeen) {
  std::vector<TestPod> pods = {Member("a", 2, "late"), Member("b", 1, "first"), Member("c", 1, "second")};
  do {
    Relist({});
    for (const TestPod& pod : pods) Show(pod);
    Connect();
    EXPECT_EQ(Claims(), (Lines{"first first first", "originator b"}));
    Disconnect();
  } while (std::ranges::next_permutation(pods, {}, &TestPod::name).found);
}

TEST_F(FeedTest, AnOlderPodTakesOverUntilOneIsPlaced) {
  Show(Member("b", 2, "late"));
  Start();
  Show(Member("a", 1, "first"));
  const v1::Update update = Heard();
  ASSERT_EQ(update.applications_size(), 1);
  EXPECT_EQ(update.applications(0).user(), "first");
  ASSERT_EQ(update.asks_size(), 2);
  for (const v1::Ask& ask : update.asks()) EXPECT_EQ(ask.preemption().originator(), ask.name() == "a");
}

TEST_F(FeedTest, ABindingRecordsTheFirstPodsClaimAndCostsNoFurtherApplication) {
  Relist({Member("a", 1, "first"), Member("b", 2, "other"), Member("c", 3, "other")});
  Start();
  PlaceAsFirst("B");
  EXPECT_THAT(Request("bind b to n1").body, AllOf(HasSubstr(R"("berth.dev/bound-groups":"[\"first\"]")"),
                                                  HasSubstr(R"("berth.dev/bound-originator":"a")")));
  Show(Recorded(Member("b", 2, "other"), "a"));
  Delete("A");
  EXPECT_THAT(Claims(), IsEmpty());
  Delete("B");
  EXPECT_EQ(Claims(), Lines{"originator c"});
}

TEST_F(FeedTest, APlacementThatCrossedAChangeRecordsItsOwnUsersGroups) {
  Show(Member("b", 1, "first"));
  Start();
  Show(Member("a", 1, "other"));
  PlaceAsFirst("B");
  EXPECT_THAT(Request("bind b to n1").body, HasSubstr(R"("berth.dev/bound-groups":"[\"first\"]")"));
}

TEST_F(FeedTest, ARecordBeatsOlderPodsAndEditedLabels) {
  Relist({Member("a", 1, "other"), Recorded(Member("b", 2, "edited"), "c"), Member("c", 3, "other")});
  Connect();
  EXPECT_EQ(Claims(), (Lines{"root.first (recorded) first first", "originator c"}));
}

TEST_F(FeedTest, MendedLabelsAreSentForWaitingAndUnrecordedPods) {
  Start();
  for (const char* node : {"", "n1"}) {
    Show(Member("a", 1, "wrong", node));
    Heard();
    Show(Member("a", 1, "right", node));
    EXPECT_THAT(Claims(), ::testing::Contains("right right right"));
  }
}

TEST_F(FeedTest, AnApplicationOutlastsItsLastPodByAMinute) {
  Show(Member("a", 1, "first"));
  Start();
  Delete("A");
  Advance(absl::Seconds(40));
  Show(Member("b", 2, "second"));
  Delete("B");
  EXPECT_EQ(Claims(), (Lines{"second second second", "originator b"}));
  ToldInFull();
  Advance(ApplicationFeed::kLinger - absl::Seconds(1));
  EXPECT_THAT(ToldInFull(), IsEmpty());
  Advance(absl::Seconds(1));
  EXPECT_EQ(ToldInFull(), Lines{"remove application ns/x"});
}

TEST_F(FeedTest, ANamespacesAnnotationsFollowItsEdits) {
  Relist({Member("a", 1, "first"), Member("b", 2, "first")});
  Start();
  const std::string annotations = R"("berth.dev/parent-queue": "teams", "berth.dev/quota": "{\"cpu\": \"1.5\"}")";
  AnnotateNamespace(annotations);
  AnnotateNamespace(annotations);
  v1::Update update = Heard();
  ASSERT_EQ(update.applications_size(), 1);
  EXPECT_EQ(update.applications(0).tags().at("namespace.parentqueue"), "teams");
  EXPECT_EQ(update.applications(0).tags().at("namespace.resourcequota"), R"({"cpu":"1500m"})");
  EXPECT_EQ(update.applications(0).queue_quota().max().at("cpu"), "1500m");
  AnnotateNamespace("");
  update = Heard();
  ASSERT_EQ(update.applications_size(), 1);
  EXPECT_TRUE(update.applications(0).has_queue_quota());
  EXPECT_TRUE(update.applications(0).queue_quota().max().empty() && update.applications(0).tags().empty());
}

TEST_F(FeedTest, APodWaitsUntilItsNamespaceIsSeen) {
  shim().cache().RemoveNamespace("ns");
  Start();
  Show({"a"});
  Show({"b", 1, "n1"});
  EXPECT_EQ(Told(), Lines{"allocation B cpu=1 on n1"});
  AnnotateNamespace("");
  EXPECT_EQ(Told(), Lines{"ask A cpu=1"});
}

TEST_F(FeedTest, APodsOwnConsentBeatsItsPriorityClass) {
  const auto pod = [](const std::string& name, const std::string& consent) {
    return TestPod{.name = name,
                   .metadata = R"("annotations": {"yunikorn.apache.org/allow-preemption": ")" + consent + "\"}",
                   .spec = R"("priorityClassName": "kept", "preemptionPolicy": "Never")"};
  };
  const auto opted_out = [this] {
    Lines lines;
    const v1::Update update = Heard();
    for (const v1::Ask& ask : update.asks()) {
      EXPECT_TRUE(ask.preemption().never_preempts());
      lines.push_back(ask.name() + (ask.preemption().opted_out() ? " out" : " in"));
    }
    return lines;
  };
  Relist({pod("a", "true"), pod("b", "false"), pod("c", "False")});
  Connect();
  EXPECT_EQ(opted_out(), (Lines{"a in", "b out", "c in"}));
  shim().cache().SetOptedOutClass("kept");
  EXPECT_EQ(opted_out(), Lines{"c out"});
  shim().cache().ReplaceOptedOutClasses({});
  EXPECT_EQ(opted_out(), Lines{"c in"});
}

TEST_F(FeedTest, EveryVersionOfABudgetIsSent) {
  shim().cache().SetBudget({"ns/b", "ns", {}, 1, "1"});
  Connect();
  EXPECT_THAT(Told(), ::testing::Contains("budget ns/b allows 1"));
  shim().cache().ReplaceBudgets({{"ns/b", "ns", {}, 1, "1"}});
  EXPECT_THAT(Told(), IsEmpty());
  shim().cache().SetBudget({"ns/b", "ns", {}, 1, "2"});
  shim().cache().ReplaceBudgets({});
  EXPECT_EQ(Told(), (Lines{"budget ns/b allows 1", "remove budget ns/b"}));
}

}  // namespace
}  // namespace berth::k8shim
