#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/model/shared_rows.h"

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
      {.tolerations = {{.key = "k"}}},
      {.tolerations = {{.key = "k", .any_value = true}}},
      {.tolerations = {{.key = "k", .effect = TaintEffect::kNoSchedule}}},
  };
  State state;
  for (const Constraints& constraints : distinct) AcquireShape(state, MakeShape({{"cpu", 1}}, constraints));
  EXPECT_EQ(state.shapes.size(), distinct.size());
}

TEST(ShapeTest, IsSharedAndGoesWithItsLastUser) {
  State state;
  const ShapeId shape = AcquireShape(state, MakeShape({{"memory", 2}, {"cpu", 1}, {"gpu", 0}}));
  EXPECT_EQ(AcquireShape(state, MakeShape({{"cpu", 1}, {"memory", 2}})), shape);
  Release(state, shape);
  EXPECT_EQ(state.resources.size(), 2);
  Release(state, shape);
  EXPECT_EQ(state.resources.size() + state.shapes.size(), 0);
}

}  // namespace
}  // namespace berth
