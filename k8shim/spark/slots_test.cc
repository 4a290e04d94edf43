#include "k8shim/spark/slots.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace berth::k8shim::spark {
namespace {

TEST(SlotsTest, PositionsAreStable) {
  const struct {
    const char* name;
    std::vector<Slot> before, executors;
    GroupStatus status;
    std::vector<Slot> want;
  } cases[] = {
      {"start", {{}, {}, {}}, {}, {.slots = {{"a", 1}, {"b", 2}}}, {{"a"}, {"b"}, {"b"}}},
      {"claim", {{"a"}, {"b"}, {"b"}}, {{"b", "x"}}, {1, {{"a", 1}, {"b", 1}}}, {{"a"}, {"b", "x"}, {"b"}}},
      {"status lags", {{"a"}, {"b"}}, {{"b", "x"}}, {0, {{"a", 1}, {"b", 1}}}, {{"a"}, {"b", "x"}}},
      {"death", {{"a", "x"}, {"a", "y"}}, {{"a", "y"}}, {1, {{"a", 1}}}, {{"a"}, {"a", "y"}}},
      {"surplus", {{"a", "x"}}, {{"b", "y"}, {"a", "x"}}, {2}, {{"a", "x"}}},
      {"compaction", {{"a", "x"}}, {{"b", "y"}}, {1}, {{"b", "y"}}},
      {"binding under way", {{"a"}}, {{"b", "y"}}, {2}, {{"a"}}},
      {"move", {{"a"}, {"b"}}, {}, {.slots = {{"b", 1}, {"c", 1}}}, {{"c"}, {"b"}}},
      {"room lost", {{"a"}, {"b"}}, {}, {.slots = {{"b", 1}}, .missing = 1}, {{}, {"b"}}},
      {"timeout", {{"a"}}, {}, {.timed_out = 1}, {{}}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    std::vector<Slot> slots = c.before;
    UpdateSlots(c.executors, c.status, slots);
    EXPECT_EQ(slots, c.want);
    UpdateSlots(c.executors, c.status, slots);
    EXPECT_EQ(slots, c.want);
  }
}

TEST(SlotsTest, RecoveryCountsExecutorsThatTheObjectDoesNotName) {
  const std::vector<Slot> stored = {{"a", "dead"}, {"b"}, {"b"}, {"c", "x"}};
  EXPECT_EQ(UnclaimedSlots({{"c", "x"}, {"b", "y"}}, stored), (Slots{{"a", 1}, {"b", 1}}));
  EXPECT_EQ(UnclaimedSlots({{"c", "x"}, {"d", "y"}}, stored), (Slots{{"b", 2}}));
}

}  // namespace

}  // namespace berth::k8shim::spark
