#include <gmock/gmock.h>

#include "core/rpc/schedule_handler.h"
#include "core/si/test_manager.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kTwoQueues = R"(
partitions:
  - name: default
    queues:
      - {name: root, submitacl: '*', queues: [{name: greedy}, {name: owed, resources: {guaranteed: {vcore: 4m}}}]}
  - {name: east, queues: [{name: root}]})";

std::string Tag(const std::string& key, const std::string& value) { return Entry("allocationTags", key, value); }

class SiTest : public testing::Test, public TestManager {
 protected:
  void SetUp() override {
    ASSERT_TRUE(Register().ok());
    ASSERT_EQ(Nodes(NodeText("n1", "CREATE")), Lines{"accepted n1"});
    ASSERT_EQ(Apps(AppText("x") + AppText("y")), (Lines{"accepted x", "accepted y"}));
  }

  // Leaves x/victim running, and y/urgent entitled to its room.
  void Contend(const std::string& victim, const std::string& urgent) {
    ASSERT_TRUE(Register(kTwoQueues).ok());
    Nodes(NodeText("n1", "CREATE"));
    Apps(AppText("x", "queueName: 'root.greedy'") + AppText("y", "queueName: 'root.owed'"));
    ASSERT_EQ(Asks(AskText("x", "victim", 4, victim)), Lines{"x/victim on n1"});
    ASSERT_EQ(Asks(AskText("y", "urgent", 4, urgent)), Lines{});
    Pass(31 * kSecond);
  }

  [[nodiscard]] const Task& TaskNamed(const char* id) const { return state().tasks[state().tasks.Find(id)]; }
};

TEST_F(SiTest, RejectsEachBadAllocationAndPlacesTheRest) {
  const std::pair<std::string, std::string> cases[] = {
      {AskText("x", "", 1), "allocationKey: must not be empty"},
      {AskText("x", std::string(513, 'k'), 1), "513 bytes"},
      {AskText("z", "a", 1), "unknown application \"z\""},
      {AskText("x", "a", 1, "nodeID: 'n9'"), "unknown node \"n9\""},
      {AskText("x", "a", 1, "partitionName: '[other]default'"), "unknown partition"},
      {AskText("x", "a", 1, "partitionName: 'Default'"), "unknown partition"},
      {AskText("x", "a", 0), "all zero"},
      {"allocations {applicationID: 'x' allocationKey: 'a'}", "must not be empty or all zero"},
      {AskText("x", "a", -1), "vcore is negative"},
      {AskText("x", "a", 1, "placeholder: true"), "a placeholder needs one"},
      {AskText("", "a", 1, Tag("foreign", "default")), "needs one"},
      {AskText("x", "a", 1, Tag("kubernetes.io/label/k", std::string(513, 'v'))), "513 bytes"},
  };
  for (const auto& [bad, reason] : cases) {
    EXPECT_THAT(Asks(bad + AskText("x", "good", 1)), ElementsAre(HasSubstr(reason), "x/good on n1"));
    EXPECT_EQ(Asks(ReleaseText("x", "good")), Lines{"x/good STOPPED_BY_RM"});
    EXPECT_EQ(state().tasks.size(), 0);
  }
}

TEST_F(SiTest, RejectsBadApplicationsAndNodes) {
  const std::pair<std::string, std::string> cases[] = {
      {AppText("x"), "already has"},
      {AppText("z", "partitionName: 'west'"), "unknown partition"},
      {"new {applicationID: 'z'}", "ugi.user: must not be empty"},
      {"new {applicationID: 'z' ugi {user: 'a b' groups: 'g'}}", "not a valid user name"},
      {AppText("z", Amounts("placeholderAsk", -1)), "placeholderAsk: vcore is negative"},
      {AppText("z", Entry("tags", "namespace", "a b")), "root.a b"},
  };
  for (const auto& [bad, reason] : cases) EXPECT_THAT(Apps(bad), ElementsAre(HasSubstr(reason)));
  EXPECT_EQ(state().applications.size(), 2);
  EXPECT_THAT(
      Nodes(NodeText("n1", "CREATE") + NodeText("n2", "CREATE", -1) + NodeText("n1", "UPDATE", -1) +
            NodeText("n3", "CREATE", 4, Entry("attributes", "si/node-partition", "west")) + NodeText("n4", "UPDATE")),
      ElementsAre(HasSubstr("already has"), HasSubstr("negative"), HasSubstr("negative"),
                  HasSubstr("unknown partition")));
  EXPECT_EQ(state().declared_nodes, 1);
}

TEST_F(SiTest, NodeActions) {
  Nodes(NodeText("n1", "DRAIN_NODE") + NodeText("n2", "CREATE_DRAIN"));
  EXPECT_EQ(Asks(AskText("x", "a", 4) + AskText("x", "b", 4)), Lines{});
  EXPECT_EQ(Nodes(NodeText("n2", "DRAIN_TO_SCHEDULABLE", 100) + "nodes {nodeID: 'n2' action: UPDATE}"), Lines{});
  EXPECT_EQ(Asks(), Lines{"x/a on n2"});
  Nodes(NodeText("n2", "UPDATE", 8));
  EXPECT_EQ(Asks(AskText("", "f", 1, "nodeID: 'n2'" + Tag("foreign", ""))), Lines{"x/b on n2"});
  Nodes(NodeText("n2", "DECOMISSION"));
  EXPECT_THAT(Asks(), testing::UnorderedElementsAre("x/a STOPPED_BY_RM", "x/b STOPPED_BY_RM"));
  EXPECT_EQ(state().tasks.size(), 0);
}

TEST_F(SiTest, ExistingAllocationsAndResizes) {
  EXPECT_EQ(Asks(AskText("x", "a", 9, "nodeID: 'n1' priority: 3") + AskText("x", "b", 9) + AskText("x", "c", 9)),
            Lines{"x/a on n1"});
  EXPECT_EQ(Asks(AskText("x", "a", 1, "priority: 7") + AskText("x", "b", 3)), Lines{"x/b on n1"});
  EXPECT_EQ(TaskNamed("a").priority, 3);
  EXPECT_EQ(Asks(AskText("x", "c", 9, "nodeID: 'n1'")), Lines{"x/c on n1"});
  Nodes(NodeText("n2", "CREATE"));
  EXPECT_EQ(Asks(AskText("x", "c", 2, "nodeID: 'n2'")), Lines{});
  EXPECT_EQ(TaskNamed("c").node, state().nodes.Find("n1"));
}

TEST_F(SiTest, ForeignAllocationsTakeRoomSilently) {
  EXPECT_EQ(Asks(AskText("ignored", "f", 4, "nodeID: 'n1'" + Tag("foreign", "static")) + AskText("x", "a", 1)),
            Lines{});
  EXPECT_TRUE(TaskNamed("f").node_owned);
  EXPECT_EQ(Asks(ReleaseText("x", "f")), Lines{});
  EXPECT_EQ(Asks(ReleaseText("", "f")), Lines{"x/a on n1"});
}

TEST_F(SiTest, TranslatesTagsAndEchoesTheAsk) {
  Nodes(NodeText("n2", "CREATE", 100));
  EXPECT_EQ(Asks(AskText("x", "a", 1,
                         "originator: true taskGroupName: 'g' partitionName: '[rm]default' preemptionPolicy "
                         "{allowPreemptSelf: true}" +
                             Tag("yunikorn.apache.org/requiredNode", "n1") + Tag("creationTime", "12") +
                             Tag("kubernetes.io/meta/podName", "pod") + Tag("kubernetes.io/meta/namespace", "team") +
                             Tag("kubernetes.io/label/k", "v")) +
                 AskText("x", "b", 5, Tag("yunikorn.apache.org/requiredNode", "n1"))),
            Lines{"x/a on n1"});
  EXPECT_EQ(last_new.DebugString(),
            FromText<si::v1::Allocation>(
                "allocationKey: 'a' applicationID: 'x' nodeID: 'n1' originator: true taskGroupName: 'g' "
                "preemptionPolicy {allowPreemptSelf: true}" +
                Amounts("resourcePerAlloc", 1))
                .DebugString());
  EXPECT_EQ(DisplayName(state(), state().tasks.Find("a")), "team/pod");
  EXPECT_EQ(state().identities[TaskNamed("a").identity].labels, (Labels{{"k", "v"}}));
  EXPECT_EQ(state().shapes[TaskNamed("a").shape].spec->request, (NamedAmounts{{"cpu", 1}}));
  EXPECT_EQ(TaskNamed("a").create_time, 12 * kSecond);
  EXPECT_TRUE(TaskNamed("a").preemption.pinned);
}

TEST_F(SiTest, QuotaTagsLimitADynamicQueue) {
  Apps(AppText("z", Entry("tags", "namespace", "team") + Entry("tags", "namespace.resourceguaranteed", "junk") +
                        Entry("tags", "namespace.resourcequota", R"({"resources":{"vcore":{"value":2}}})")));
  EXPECT_EQ(Asks(AskText("z", "a", 2) + AskText("z", "b", 1)), Lines{"z/a on n1"});
}

TEST_F(SiTest, AKeyBelongsToItsApplication) {
  EXPECT_EQ(Asks(AskText("x", "k", 1, "nodeID: 'n1'") + AskText("y", "k", 1)), (Lines{"x/k on n1", "y/k on n1"}));
  EXPECT_EQ(Asks(AskText("y", "k@y", 1)), Lines{"y/k@y on n1"});
  EXPECT_EQ(Asks(ReleaseText("x", "k")), Lines{"x/k STOPPED_BY_RM"});
  EXPECT_EQ(Asks(AskText("y", "k", 2)), Lines{});
  EXPECT_EQ(Asks(ReleaseText("y", "k")), Lines{"y/k STOPPED_BY_RM"});
  EXPECT_EQ(Asks(ReleaseText("y", "k")), Lines{});
  EXPECT_EQ(Asks(ReleaseText("y", "", "UNKNOWN_TERMINATION_TYPE")), Lines{"y/k@y STOPPED_BY_RM"});
}

TEST_F(SiTest, ACompletedApplicationIsGoneAndItsIdIsFree) {
  Asks(AskText("x", "a", 1) + AskText("x", "waits", 9));
  EXPECT_EQ(Asks(ReleaseText("x", "")), Lines{"x/a STOPPED_BY_RM"});
  Pass(30 * kSecond);
  EXPECT_EQ(Apps(), (Lines{"Accepted x", "Running x", "Completing x", "Completed x"}));
  EXPECT_THAT(Asks(AskText("x", "b", 1)), ElementsAre(HasSubstr("unknown application")));
  EXPECT_EQ(Apps(AppText("x")), Lines{"accepted x"});
  Asks(AskText("x", "b", 1));
  EXPECT_EQ(Apps("remove {applicationID: 'x'}"), (Lines{"Accepted x", "Running x", "Completing x", "Completed x"}));
  EXPECT_EQ(Asks(), Lines{"x/b STOPPED_BY_RM"});
}

TEST_F(SiTest, AForcedApplicationRecoversWithoutAQueue) {
  ASSERT_TRUE(Register(kTwoQueues).ok());
  Nodes(NodeText("n1", "CREATE"));
  EXPECT_THAT(Apps(AppText("x", "queueName: 'root.gone'")), ElementsAre(HasSubstr("root.gone")));
  EXPECT_EQ(Apps("new {applicationID: 'x'" + Entry("tags", "Application.Create.Force", "T") + "}"),
            Lines{"accepted x"});
  EXPECT_EQ(Asks(AskText("x", "a", 1, "nodeID: 'n1'")), Lines{"x/a on n1"});
  EXPECT_EQ(state().queues[QueueOf(state(), state().tasks.Find("a"))].name, "root.@recovery@");
  EXPECT_EQ(Apps(), (Lines{"Accepted x", "Running x"}));
}

TEST_F(SiTest, AVictimKeepsItsRoomUntilItsReleaseReturns) {
  Contend("preemptionPolicy {allowPreemptSelf: true}", "preemptionPolicy {allowPreemptOther: true}");
  EXPECT_EQ(Asks(), Lines{"x/victim PREEMPTED_BY_SCHEDULER"});
  EXPECT_EQ(TaskNamed("victim").end_time, now + (300 * kSecond));
  for (int minute = 0; minute < 10; ++minute) Pass(60 * kSecond);
  EXPECT_EQ(Asks(), Lines{});
  EXPECT_EQ(Asks(ReleaseText("x", "victim", "PREEMPTED_BY_SCHEDULER")), Lines{"y/urgent on n1"});
}

TEST_F(SiTest, WithoutAPolicyATaskNeverPreemptsAndIsOptedOut) {
  Contend("preemptionPolicy {allowPreemptSelf: true}", "");
  EXPECT_EQ(Asks(), Lines{});
  EXPECT_FALSE(TaskNamed("victim").preemption.opted_out);
  EXPECT_TRUE(TaskNamed("urgent").preemption.opted_out);
}

TEST_F(SiTest, OnlyAValidRegistrationOfTheSameManagerStartsAfresh) {
  ASSERT_TRUE(Register(kTwoQueues).ok());
  const std::string east = NodeText("e", "CREATE", 4, Entry("attributes", "si/node-partition", "east"));
  EXPECT_EQ(Nodes(east), Lines{"accepted e"});
  EXPECT_TRUE(absl::IsInvalidArgument(Register("partitions: 7")));
  EXPECT_TRUE(absl::IsInvalidArgument(Register("", "")));
  EXPECT_TRUE(absl::IsFailedPrecondition(Register("", "other")));
  EXPECT_THAT(Nodes(east), ElementsAre(HasSubstr("already has")));
  ASSERT_TRUE(Register().ok());
  EXPECT_EQ(host.Find("east")->state().nodes.size(), 0);
  EXPECT_THAT(Nodes(east), ElementsAre(HasSubstr("unknown partition")));
  EXPECT_EQ(Apps(), Lines{});
}

TEST_F(SiTest, AShimEndsTheRegistrationAndItsOpenCalls) {
  ASSERT_TRUE(Register(kTwoQueues).ok());
  TestCall open(adapter, SiMethod::kAllocation);
  open.Say("", now);
  TestCall shim_stream(adapter, SiMethod::kNode);
  const auto shim = MakeScheduleHandler(host, shim_stream);
  // A berth.v1.Update with hello {partition: "east" epoch: 1}.
  shim->OnMessage(
      "\x0a\x08\x0a\x04"
      "east\x10\x01",
      now);
  EXPECT_THAT(open.heard, ElementsAre(HasSubstr("a berth.v1 shim took over partition east")));
  EXPECT_THAT(Nodes(), ElementsAre(HasSubstr("ABORTED")));
  EXPECT_TRUE(absl::IsFailedPrecondition(Register(kTwoQueues)));
  EXPECT_TRUE(Register("", "other").ok());
  EXPECT_FALSE(shim_stream.ended);
}

TEST_F(SiTest, ASlowReaderHoldsTheEngineBack) {
  TestCall slow(adapter, SiMethod::kAllocation);
  slow.backed_up = true;
  slow.Say(AskText("x", "a", 1), now);
  Pass();
  EXPECT_EQ(TaskNamed("a").phase, Phase::kWaiting);
  slow.backed_up = false;
  Pass();
  EXPECT_EQ(slow.heard, Lines{"x/a on n1"});
  slow.handler->OnMessage("\xff", now);
  EXPECT_THAT(slow.heard.back(), HasSubstr("not a si.v1.AllocationRequest"));
}

TEST(SiLimitTest, UnreadResponsesStopTheWorkAndNoneIsLost) {
  TestManager manager(/*max_kept_bytes=*/1);
  ASSERT_TRUE(manager.Register().ok());
  manager.Nodes(NodeText("n1", "CREATE"));
  manager.Apps(AppText("x"));
  EXPECT_EQ(manager.Asks(AskText("x", "a", 1)), Lines{});
  EXPECT_THAT(manager.Asks(AskText("x", "b", 1)), ElementsAre(HasSubstr("responses of UpdateApplication")));
  EXPECT_EQ(manager.Apps(), (Lines{"Accepted x", "Running x"}));
  EXPECT_EQ(manager.Asks(), Lines{"x/a on n1"});
}

}  // namespace
}  // namespace berth
