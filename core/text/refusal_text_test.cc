#include "core/text/refusal_text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace berth {
namespace {

TEST(RefusalTextTest, PutsTheCommonestCauseFirst) {
  EXPECT_EQ(DescribeRefusals({{.rule = Rule::kNodeCordoned, .nodes = 1},
                              {.rule = Rule::kNodeTaint, .subject = "spot:NoSchedule", .nodes = 24},
                              {Rule::kNodeResource, "memory", int64_t{48} << 30, int64_t{41} << 30, 96, "n17"},
                              {Rule::kNodeResource, "nvidia.com/gpu", 4, 0, 1, "n2"}}),
            "0 of 122 nodes fit: 96 lack memory (needs 48Gi, most free is 41Gi on n17), 24 have taint spot:NoSchedule, "
            "1 is cordoned, 1 lacks nvidia.com/gpu (needs 4, none is free).");
}

TEST(RefusalTextTest, StaysShortWhenEveryNodeHasItsOwnCause) {
  const Refusals refusals(5000, {.rule = Rule::kNodeTaint, .subject = std::string(400, 't'), .nodes = 1});
  const std::string text = DescribeRefusals(refusals);
  EXPECT_LE(text.size(), 1024);
  EXPECT_THAT(text, testing::EndsWith(", 4998 more for other reasons."));
}

}  // namespace
}  // namespace berth
