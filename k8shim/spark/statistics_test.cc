#include "k8shim/spark/statistics.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace berth::k8shim::spark {
namespace {

using testing::ElementsAre;

absl::Time At(int seconds) { return absl::FromUnixSeconds(seconds); }
auto Waste(const char* type, int seconds) { return testing::Pair(type, absl::Seconds(seconds)); }

TEST(WasteTest, LeavesOutTheAutoscalersTime) {
  Demand demand{.metadata = {.create_time = absl::ToUnixNanos(At(12))}};
  const auto split = [&](int failed) { return SplitWaste(At(10), &demand, {At(failed), "failure-fit"}, At(100)); };
  EXPECT_THAT(SplitWaste(At(10), nullptr, {}, At(100)), ElementsAre(Waste("total-time-no-demand", 90)));
  EXPECT_THAT(split(11), ElementsAre(Waste("before-demand-creation", 2)));
  demand.fulfilled_time = absl::ToUnixNanos(At(70));
  EXPECT_THAT(split(11), ElementsAre(Waste("before-demand-creation", 2), Waste("after-demand-fulfilled", 30),
                                     Waste("after-demand-fulfilled-no-failures", 30)));
  EXPECT_THAT(split(75), ElementsAre(Waste("before-demand-creation", 2), Waste("after-demand-fulfilled", 30),
                                     Waste("after-demand-fulfilled-failure-fit", 5),
                                     Waste("after-demand-fulfilled-since-last-failure", 25)));
}

}  // namespace

}  // namespace berth::k8shim::spark
