#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8shim/gangs/gang_rig.h"
#include "k8shim/translate/pod_rules.h"
#include "k8shim/translate/write_rules.h"

namespace berth::k8shim {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Lines = Rig::Lines;

class AutoscalersTest : public ::testing::Test, protected GangRig {
 protected:
  AutoscalersTest() : GangRig({.stand_in_pods = true}) {
    Start();
    Show(Member("a", 3));
  }

  void Status(const std::string& fields) { Decide("gangs {id: 'ns/Gang/g' " + fields + "}"); }

  void ShowStandIn(const std::string& name, const std::string& scheduler = "berth-stand-in") {
    ShowIn(kStandIns, TestPod{.name = name, .scheduler = scheduler}.ToJson());
  }

  void ShowGuards(Labels guards) {
    Node node = TestNode("n1", 8);
    node.guards = std::move(guards);
    ShowNode(std::move(node));
  }
};

TEST_F(AutoscalersTest, AStandInIsCreatedMarkedAndDeletedOnAdmission) {
  Status("groups {missing: 1}");
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty()) << "a quota is in the way";
  Status("needs_nodes: true groups {missing: 1}");
  Advance(absl::Seconds(1));
  ASSERT_EQ(Requests(), Lines{"create pod"});
  const JsonDocument pod(Request("create pod").body);
  const std::string name = pod.root()["metadata"]["name"].String();
  EXPECT_EQ(pod.root()["spec"]["containers"].Items().at(0)["resources"]["requests"].Literal(), R"({"cpu":"1"})");
  Answer("create pod", Answered(201));
  ShowStandIn(name);
  EXPECT_THAT(Request("patch " + name).body, HasSubstr("Unschedulable"));
  Answer("patch " + name, Answered(200));
  Status("state: STARTED start_time: 7");
  EXPECT_EQ(Requests(), Lines{"delete pod"});
}

TEST_F(AutoscalersTest, AStandInThatAppearsAfterItsGangHasGoneIsDeleted) {
  ShowStandIn("left-over");
  ShowStandIn("only-has-the-label", "default-scheduler");
  Advance(absl::Seconds(1));
  ASSERT_EQ(Requests(), Lines{"delete pod"});
  EXPECT_THAT(Request("delete pod").body, HasSubstr("LEFT-OVER"));
}

TEST_F(AutoscalersTest, SlotsThatAreSoonClaimedCostNoWrite) {
  Status("state: STARTED start_time: 7 groups {slots {key: 'n1' value: 2}}");
  Advance(absl::Seconds(1));
  Status("state: RUNNING start_time: 7 groups {placed: 3}");
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(AutoscalersTest, TakesBackOnlyTheGuardsThatItSet) {
  const auto [autoscaler, karpenter] = kScaleDownGuards;
  ShowGuards({{karpenter, "true"}});
  Status("state: STARTED start_time: 7 groups {slots {key: 'n1' value: 2}}");
  Advance(absl::Seconds(3));
  EXPECT_THAT(Request("patch node n1").body, Not(HasSubstr(karpenter)));
  Answer("patch node n1", Answered(200));
  ShowGuards({{kGuardRecord, autoscaler}, {autoscaler, "true"}, {karpenter, "true"}});
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty());
  Delete("A");
  Advance(absl::Seconds(3));
  EXPECT_THAT(Request("patch node n1").body,
              HasSubstr(absl::StrCat(R"({")", autoscaler, R"(":null,")", kGuardRecord, R"(":null})")));
}

TEST(WriteRulesTest, ReadsBackTheSame) {
  const auto read = [](const std::string& text) {
    std::string problem;
    return ReadRulesOfWaitingPod(Json(), JsonDocument(text).root(), {}, problem);
  };
  const Constraints rules = read(R"({"nodeSelector": {"disk": "ssd"},
      "tolerations": [{"operator": "Exists"}, {"key": "spot", "value": "yes", "effect": "NoExecute"}],
      "affinity": {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
          {"matchExpressions": [{"key": "size", "operator": "Gt", "values": ["4"]}, {"key": "old", "operator": "DoesNotExist"}]},
          {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["n1"]}]}]}},
        "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
          {"topologyKey": "host", "labelSelector": {"matchLabels": {"a": "b"}}, "namespaces": ["x"], "namespaceSelector": {}}]}},
      "topologySpreadConstraints": [{"topologyKey": "zone", "maxSkew": 2, "minDomains": 3, "nodeTaintsPolicy": "Honor",
                                     "labelSelector": {"matchLabels": {"a": "b"}}}]})");
  ASSERT_EQ(rules.node_affinity->size(), 2);
  JsonWriter json;
  WriteRules(rules, json.BeginObject());
  EXPECT_EQ(read(json.EndObject().Take()), rules);
}

}  // namespace
}  // namespace berth::k8shim
