#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "core/model/state.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(TableTest, RecyclesIdsWithFreshRowsAndKeepsReferences) {
  NamedTable<ResourceId, Resource> table;
  const ResourceId first = table.FindOrAdd("first").first;
  Resource& row = table[first];
  row.users = 7;
  for (int i = 0; i < 1000; ++i) table.FindOrAdd(std::to_string(i));
  EXPECT_EQ(&row, &table[first]);

  table.Remove(first);
  EXPECT_FALSE(table.Find("first"));
  EXPECT_EQ(*table.begin(), table.Find("0"));
  EXPECT_EQ(table.FindOrAdd("again"), std::pair(first, true));
  EXPECT_EQ(table[first].users, 0);
  EXPECT_EQ(table.size(), 1001);
}

TEST(MembershipTest, RemovesFromTheMiddle) {
  Membership<NodeId, TaskId> tasks;
  for (uint32_t i = 0; i < 3; ++i) tasks.Add(NodeId{4}, TaskId{i});
  tasks.Remove(TaskId{0});
  tasks.Remove(TaskId{0});
  tasks.Remove(TaskId{2});
  EXPECT_THAT(tasks.Of(NodeId{4}), ElementsAre(TaskId{1}));
  EXPECT_FALSE(tasks.OwnerOf(TaskId{2}));
  EXPECT_THAT(tasks.Of(NodeId{9}), IsEmpty());
}

TEST(TotalsTest, StaysExactBeyondSixtyFourBits) {
  constexpr ResourceId kMemory{1};
  const Resources huge = {{kMemory, INT64_MAX}};
  Totals totals;
  totals.Add({{kMemory, 5}});
  for (int i = 0; i < 3; ++i) totals.Add(huge);
  EXPECT_EQ(Clamp(totals[kMemory]), INT64_MAX);
  for (int i = 0; i < 3; ++i) totals.Subtract(huge);
  EXPECT_EQ(Clamp(totals[kMemory]), 5);
  totals.Subtract({{kMemory, 5}});
  EXPECT_TRUE(totals.empty());
}

TEST(LabelsTest, TellsEmptyFromAbsentAndIgnoresOrder) {
  const Labels labels = {{"b", ""}, {"a", "b"}};
  EXPECT_EQ(labels.Find("b"), "");
  EXPECT_EQ(labels.Find("c"), std::nullopt);
  EXPECT_EQ(labels, (Labels{{"a", "b"}, {"b", ""}}));
  EXPECT_NE((Labels{{"ab", "c"}}), (Labels{{"a", "bc"}}));
}

TEST(ShapeTest, DifferentRulesNeverShareAKey) {
  const Requirement in_a{"k", Operator::kIn, {"a"}};
  const std::vector<Constraints> distinct = {
      {},
      {.tolerates_cordon = true},
      {.node_selector = {{"k", "a"}}},
      {.node_affinity = std::vector<NodeTerm>{}},
      {.node_affinity = std::vector<NodeTerm>(1)},
      {.node_affinity = {{NodeTerm{.labels = {in_a}}}}},
      {.node_affinity = {{NodeTerm{.names = {in_a}}}}},
      {.node_affinity = {{NodeTerm{.labels = {in_a, in_a}}}}},
      {.node_affinity = {{NodeTerm{.labels = {in_a}}, NodeTerm{.labels = {in_a}}}}},
      {.node_affinity = {{NodeTerm{.labels = {{"k", Operator::kNotIn, {"a"}}}}}}},
      {.node_requirements = {{"a", {NodeTerm{.labels = {in_a}}}}}},
      {.node_requirements = {{"b", {NodeTerm{.labels = {in_a}}}}}},
      {.preferred_nodes = {{1, {.labels = {in_a}}}}},
      {.preferred_nodes = {{2, {.labels = {in_a}}}}},
      {.tolerations = {{.key = "k"}}},
      {.tolerations = {{.key = "k", .any_value = true}}},
      {.tolerations = {{.key = "k", .effect = TaintEffect::kNoSchedule}}},
  };
  std::set<std::string> keys;
  for (const Constraints& constraints : distinct) keys.insert(MakeShape({{"cpu", 1}}, constraints)->key);
  EXPECT_EQ(keys.size(), distinct.size());
}

TEST(ShapeTest, RelationsThatDifferHaveDifferentKeys) {
  const std::vector<Requirement> in_a = {{"k", Operator::kIn, {"a"}}};
  const AffinityTerm term = {{.labels = in_a}, "zone"};
  const Relations distinct[] = {
      {},
      {.affinity = {term}},
      {.affinity = {{{.labels = in_a}, "rack"}}},
      {.affinity = {{{}, "zone"}}},
      {.affinity = {{{.labels = std::vector<Requirement>()}, "zone"}}},
      {.affinity = {{{.scope_labels = in_a}, "zone"}}},
      {.affinity = {{{.labels = in_a, .scopes = {"ml"}}, "zone"}}},
      {.anti_affinity = {term}},
      {.spread = {{term}}},
      {.spread = {{.term = term, .max_skew = 2}}},
      {.spread = {{.term = term, .min_domains = 2}}},
      {.spread = {{.term = term, .ignores_node_selection = true}}},
      {.spread = {{.term = term, .honours_taints = true}}},
      {.tokens = {{.name = "a"}}},
      {.tokens = {{.pool = "a"}}},
      {.tokens = {{.is_port = true, .name = "a"}}},
      {.tokens = {{.name = "a", .use = TokenSpec::Use::kExclusive}}},
      {.preferred_neighbours = {{1, term}}},
      {.preferred_neighbours = {{-1, term}}},
      {.preferred_spread = {{term}}},
      {.preferred_spread = {{.term = term, .by_default = true}}},
  };
  std::set<std::string> keys;
  for (const Relations& relations : distinct) keys.insert(MakeShape({}, {}, relations)->key);
  EXPECT_EQ(keys.size(), std::size(distinct));
}

TEST(ShapeTest, TheOrderOfResourcesAndZerosMakeNoDifference) {
  EXPECT_EQ(MakeShape({{"memory", 2}, {"cpu", 1}, {"gpu", 0}})->key, MakeShape({{"cpu", 1}, {"memory", 2}})->key);
}

}  // namespace
}  // namespace berth
