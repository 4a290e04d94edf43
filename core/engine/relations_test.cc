#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_cluster.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Use = TokenSpec::Use;

NodeSpec InZone(const std::string& name, const std::string& zone, int64_t cpus = 8) {
  NodeSpec node = TestNode(name, cpus);
  node.labels = zone.empty() ? Labels{{"host", name}} : Labels{{"host", name}, {"zone", zone}};
  return node;
}

AffinityTerm Term(const std::string& app, const std::string& key) {
  return {{.labels = {{{"app", Operator::kIn, {app}}}}}, key};
}

// One CPU, with the label "app". It is an allocation if it has a node.
TaskSpec Pod(const std::string& id, const std::string& app, Relations relations = {}, const std::string& node = "",
             Constraints constraints = {}) {
  TaskSpec task = TestAllocation(id, 1, node, "x");
  task.labels = {{"app", app}};
  task.shape = MakeShape(task.shape->request, std::move(constraints), std::move(relations));
  return task;
}

Relations Port(const std::string& address, const std::string& protocol = "TCP") {
  Relations relations;
  AddPort(80, protocol, address, relations.tokens);
  return relations;
}

Relations Disk(const char* name) { return {.tokens = {{.pool = "disks", .name = name}}}; }

// Nodes n1 and n2 in zone a, and n3 in zone b.
class RelationsTest : public testing::Test, public TestCluster {
 protected:
  RelationsTest() {
    Send({.nodes = {InZone("n1", "a"), InZone("n2", "a"), InZone("n3", "b")}, .applications = {{"x", "default"}}});
  }
  std::vector<std::string> Add(std::vector<TaskSpec> tasks) { return Send({.tasks = std::move(tasks)}); }
  [[nodiscard]] TestCluster Copy() const { return static_cast<const TestCluster&>(*this); }
  void KeepOnly(NodeSpec node) { Send({.nodes = {std::move(node)}, .removed_nodes = {"n2", "n3"}}); }
};

TEST_F(RelationsTest, AffinityWaitsForItsPodAndThenFollowsIt) {
  EXPECT_THAT(Add({Pod("web", "web", {.affinity = {Term("db", "zone")}})}), IsEmpty());
  EXPECT_EQ(told["web"], "0 of 3 nodes fit: 3 do not match the pod affinity over zone.");
  EXPECT_THAT(Add({Pod("db", "db", {}, "n1")}), ElementsAre("web@n2"));
}

TEST_F(RelationsTest, TheFirstPodOfAGroupGoesAnywhereWithTheKey) {
  Send({.nodes = {InZone("n0", "")}});
  const Relations together{.affinity = {Term("db", "zone")}};
  EXPECT_THAT(Add({Pod("a", "db", together), Pod("b", "db", together), Pod("c", "db", together)}),
              ElementsAre("a@n1", "b@n2", "c@n1"));
}

TEST_F(RelationsTest, AffinityNeedsOnePodThatMatchesEveryTerm) {
  Add({Pod("db", "db", {}, "n1"), Pod("cache", "cache", {}, "n1")});
  EXPECT_THAT(Add({Pod("web", "web", {.affinity = {Term("db", "zone"), Term("cache", "zone")}})}), IsEmpty());
}

TEST_F(RelationsTest, AntiAffinityHoldsInBothDirections) {
  Add({Pod("loner", "loner", {.anti_affinity = {Term("web", "zone")}}, "n1"), Pod("db", "db", {}, "n3")});
  EXPECT_THAT(Add({Pod("web", "web", {.anti_affinity = {Term("db", "host")}})}), IsEmpty());
  EXPECT_EQ(told["web"],
            "0 of 3 nodes fit: 2 would break another pod's anti-affinity over zone, 1 would break the pod "
            "anti-affinity over host.");
  EXPECT_THAT(Add({Pod("loner", "loner", {}, "n1")}), ElementsAre("web@n2"));
}

TEST_F(RelationsTest, AnAskThatAlreadyWaitsObeysAntiAffinityThatComesLater) {
  KeepOnly(InZone("n1", "a", 0));
  Add({Pod("web", "web")});
  EXPECT_THAT(
      Send({.nodes = {InZone("n1", "a")}, .tasks = {Pod("loner", "", {.anti_affinity = {Term("web", "host")}}, "n1")}}),
      IsEmpty());
}

TEST_F(RelationsTest, ANamespacesLabelsDecideWhoIsSelected) {
  AffinityTerm term = Term("db", "host");
  term.tasks.scope_labels = {{"team", Operator::kIn, {"data"}}};
  TaskSpec db = Pod("db", "db", {}, "n3");
  db.scope = "other";
  EXPECT_THAT(Add({db, Pod("own", "web", {.affinity = {Term("db", "host")}}), Pod("web", "web", {.affinity = {term}})}),
              IsEmpty());
  EXPECT_THAT(Send({.scopes = {{"other", {{"team", "data"}}}}}), ElementsAre("web@n3"));
}

TEST_F(RelationsTest, AFullDomainHoldsSpreadBackUntilItGoes) {
  Send({.nodes = {InZone("n3", "b", 0)}});
  const Relations even{.spread = {{Term("web", "zone")}}};
  EXPECT_THAT(Add({Pod("a", "web", even), Pod("b", "web", even)}), ElementsAre("a@n1"));
  EXPECT_EQ(told["b"],
            "0 of 3 nodes fit: 2 would break the topology spread over zone, 1 lacks cpu (needs 1, none is free).");
  EXPECT_THAT(Send({.removed_nodes = {"n3"}}), ElementsAre("b@n2"));
}

TEST_F(RelationsTest, SpreadOptions) {
  NodeSpec tainted = InZone("n3", "b");
  tainted.taints = {{"spot"}};
  Send({.nodes = {tainted}, .tasks = {Pod("first", "web", {}, "n1")}});
  const AffinityTerm term = Term("web", "zone");
  const Constraints zone_a{.node_selector = {{"zone", "a"}}};
  const struct {
    const char* name;
    Spread spread;
    Constraints constraints;
    bool fits;
  } cases[] = {
      {"a tainted node forms a domain", {term}, {}, false},
      {"unless taints are honoured", {.term = term, .honours_taints = true}, {}, true},
      {"a node that is not selected does not", {term}, zone_a, true},
      {"unless that is ignored", {.term = term, .ignores_node_selection = true}, zone_a, false},
      {"too few domains", {.term = term, .min_domains = 2}, zone_a, false},
      {"a larger skew", {.term = term, .max_skew = 2}, {}, true},
      {"a key that no node has", {Term("web", "rack")}, {}, false},
  };
  for (const auto& each : cases) {
    TestCluster copy = Copy();
    EXPECT_THAT(copy.Send({.tasks = {Pod("p", "web", {.spread = {each.spread}}, "", each.constraints)}}),
                SizeIs(each.fits ? 1 : 0))
        << each.name;
  }
}

TEST_F(RelationsTest, APodThatIsEndingCountsForAntiAffinityButNotForSpread) {
  TaskSpec ending = Pod("old", "web", {}, "n1");
  ending.end_time = now + kSecond;
  Send({.nodes = {InZone("n3", "b", 0)}, .tasks = {ending}});
  EXPECT_THAT(Add({Pod("apart", "", {.anti_affinity = {Term("web", "zone")}}),
                   Pod("even", "web", {.spread = {{Term("web", "zone")}}})}),
              ElementsAre("even@n2"));
}

TEST_F(RelationsTest, Ports) {
  KeepOnly(InZone("n1", "a"));
  const struct {
    Relations held, wanted;
    std::string conflict;
  } cases[] = {
      {Port(""), Port(""), "80/TCP"},           {Port(""), Port("10.0.0.1"), "80/TCP"},
      {Port("10.0.0.1"), Port(""), "80/TCP"},   {Port("10.0.0.1"), Port("10.0.0.1"), "10.0.0.1:80/TCP"},
      {Port("10.0.0.1"), Port("10.0.0.2"), ""}, {Port(""), Port("", "UDP"), ""},
  };
  for (const auto& each : cases) {
    TestCluster copy = Copy();
    copy.Send({.tasks = {Pod("holder", "", each.held, "n1"), Pod("p", "", each.wanted)}});
    EXPECT_EQ(copy.told["p"],
              each.conflict.empty() ? "" : "0 of 1 nodes fit: 1 has host port " + each.conflict + " in use.");
  }
}

TEST_F(RelationsTest, AnExclusiveTokenCallsForNoNodeAndIsFreedFromAnywhere) {
  const Relations claim{.tokens = {{.name = "claim data", .use = Use::kExclusive}}};
  Add({Pod("holder", "", claim, "unknown"), Pod("p", "", claim)});
  EXPECT_EQ(told["p"], "It needs claim data, which is in use and cannot be shared.");
  EXPECT_FALSE(NeedsNode(said.waiting.back().refusals));
  EXPECT_THAT(Send({.releases = {"holder"}}), ElementsAre("p@n1"));
}

TEST_F(RelationsTest, APoolCountsDistinctTokens) {
  NodeSpec node = InZone("n1", "a");
  node.token_limits = {{"disks", 2}};
  node.tokens = Disk("attached").tokens;
  KeepOnly(node);
  EXPECT_THAT(Add({Pod("a", "", Disk("one")), Pod("b", "", Disk("two")), Pod("c", "", Disk("one")),
                   Pod("d", "", Disk("attached"))}),
              ElementsAre("a@n1", "c@n1", "d@n1"));
  EXPECT_EQ(told["b"], "0 of 1 nodes fit: 1 is at the limit for disks.");
  EXPECT_THAT(Send({.releases = {"a"}}), IsEmpty());
  EXPECT_THAT(Send({.releases = {"c"}}), ElementsAre("b@n1"));
}

TEST_F(RelationsTest, ATokenThatComesToAFullNodeLetsItsOtherUsersFollow) {
  NodeSpec node = InZone("n1", "a");
  node.token_limits = {{"disks", 1}};
  KeepOnly(node);
  EXPECT_THAT(Add({Pod("a", "", Disk("one")), Pod("b", "", Disk("two"))}), ElementsAre("a@n1"));
  EXPECT_THAT(Add({Pod("bound by hand", "", Disk("two"), "n1")}), ElementsAre("b@n1"));
}

TEST_F(RelationsTest, AReservedTokenThatComesEarlyLetsItsOtherUsersFollow) {
  NodeSpec node = InZone("n1", "a", 4);
  node.token_limits = {{"disks", 1}};
  KeepOnly(node);
  TaskSpec urgent = WithPriority(10, Pod("urgent", ""));
  urgent.shape = MakeShape({{"cpu", 3000}}, {}, Disk("one"));
  TaskSpec follower = Pod("follower", "");
  follower.shape = MakeShape({{"cpu", 100}}, {}, Disk("one"));
  TaskSpec early = Pod("early", "", {}, "n1");
  early.shape = follower.shape;
  Add({TestAllocation("low", 2, "n1", "x"), urgent});
  EXPECT_THAT(Add({follower}), IsEmpty());
  EXPECT_THAT(Add({early}), ElementsAre("follower@n1"));
}

TEST_F(RelationsTest, AReservationTakenOverBesideALeavingNeighbourIsUsedAtOnce) {
  KeepOnly(InZone("n1", "a", 2));
  Add({Pod("db", "db", {}, "n1"), WithPriority(1, TestAsk("middle", 2, "x"))});
  EXPECT_THAT(TakeVictims(), ElementsAre("db"));
  EXPECT_THAT(Add({WithPriority(10, Pod("web", "web", {.affinity = {Term("db", "host")}}))}), ElementsAre("web@n1"));
}

TEST_F(RelationsTest, PreferencesRankInTiersAndRefuseNothing) {
  NodeSpec discouraged = InZone("n0", "b", 1);
  discouraged.taints = {{"spot", "", TaintEffect::kPreferNoSchedule}};
  Send({.nodes = {discouraged, InZone("n1", "a", 1), InZone("n2", "a", 2), InZone("n3", "b", 1)},
        .tasks = {Pod("db", "db", {}, "n2")}});
  const Constraints zone_b{.preferred_nodes = {{1, {.labels = {{"zone", Operator::kIn, {"b"}}}}}}};
  const Relations near_db{.preferred_neighbours = {{100, Term("db", "host")}}};
  std::vector<TaskSpec> pods;
  for (const char* id : {"a", "b", "c", "d"}) pods.push_back(Pod(id, "web", near_db, "", zone_b));
  EXPECT_THAT(Add(pods), ElementsAre("a@n3", "b@n2", "c@n1", "d@n0"));
}

TEST(DefaultSpreadTest, YieldsToBinPacking) {
  for (const bool by_default : {false, true}) {
    const Relations apart{.preferred_spread = {{.term = Term("web", "host"), .by_default = by_default}}};
    EXPECT_THAT(TestCluster("", {NodeOrder::Policy::kBinPack})
                    .Send({.nodes = {InZone("n1", "a"), InZone("n2", "a")},
                           .applications = {{"x", "default"}},
                           .tasks = {Pod("a", "web", apart), Pod("b", "web", apart)}}),
                ElementsAre("a@n1", by_default ? "b@n1" : "b@n2"));
  }
}

TEST_F(RelationsTest, PreemptionStopsOnlyThePodInTheWayAndKeepsItsPlace) {
  KeepOnly(InZone("n1", "a"));
  Add({Pod("holder", "", Port(""), "n1"), Pod("bystander", "", {}, "n1")});
  Add({WithPriority(10, Pod("high", "", Port("")))});
  EXPECT_THAT(TakeVictims(), ElementsAre("holder"));
  EXPECT_THAT(Send({.tasks = {Pod("again", "", Port(""))}, .releases = {"holder"}}), ElementsAre("high@n1"));
}

TEST_F(RelationsTest, PreemptionSparesThePodThatAffinityNeeds) {
  KeepOnly(InZone("n1", "a", 2));
  Add({WithPriority(5, Pod("other", "", {}, "n1")), Pod("db", "db", {}, "n1")});
  Add({WithPriority(10, Pod("high", "", {.affinity = {Term("db", "host")}}))});
  EXPECT_THAT(TakeVictims(), ElementsAre("other"));
}

TEST_F(RelationsTest, NothingIsStoppedIfAForeignPodWouldStillBeInTheWay) {
  KeepOnly(InZone("n1", "a", 2));
  TaskSpec foreign = Pod("foreign", "web", {}, "n1");
  foreign.application.clear();
  Add({foreign, Pod("low", "web", {}, "n1"),
       WithPriority(10, Pod("high", "", {.anti_affinity = {Term("web", "host")}}))});
  EXPECT_THAT(TakeVictims(), IsEmpty());
}

TEST_F(RelationsTest, AVictimsReplacementCannotSpoilThePreemptorsSpread) {
  Send({.nodes = {InZone("n3", "b", 0)}, .tasks = {Pod("low", "web", {}, "n1")}});
  Add({WithPriority(10, Pod("high", "web", {.spread = {{Term("web", "zone")}}}))});
  EXPECT_THAT(TakeVictims(), ElementsAre("low"));
  EXPECT_THAT(Add({Pod("again", "web")}), IsEmpty());
  EXPECT_THAT(Send({.releases = {"low"}}), ElementsAre("high@n1", "again@n2"));
  EXPECT_THAT(TakeVictims(), IsEmpty());
}

}  // namespace
}  // namespace berth
