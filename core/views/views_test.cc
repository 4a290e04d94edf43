#include <gtest/gtest.h>

#include "core/config/parse.h"
#include "core/host/host_reader.h"
#include "core/views/names.h"
#include "core/views/usage_history.h"

namespace berth::views {
namespace {

TEST(NamesTest, SortAsPeopleDo) {
  const std::vector<std::string> names = {"",    "a",   "n-1",   "n1",     "n1a",  "n2", "n9-z",
                                          "n01", "n10", "n10-2", "n10-11", "n100", "na"};
  for (size_t left = 0; left < names.size(); ++left) {
    for (size_t right = 0; right < names.size(); ++right)
      EXPECT_EQ(CompareNames(names[left], names[right]), left <=> right) << names[left] << " " << names[right];
  }
}

class IdleHost : public HostReader {
 public:
  IdleHost() { host_.SetConfigFile(BuiltInConfig(), 0); }
  bool Read(absl::FunctionRef<void(const Host&)> read) override {
    read(host_);
    return true;
  }

 private:
  Host host_{{}};
};

TEST(UsageHistoryTest, CoversEachSpanWithFewPoints) {
  constexpr Nanos kHour = 3600 * kSecond;
  constexpr Nanos kEnd = 30 * kHour;
  IdleHost host;
  UsageHistory history;
  for (Nanos now = 0; now <= kEnd; now += 5 * kSecond) history.Sample(host, now);
  for (const Nanos span : {kHour / 4, kHour, 6 * kHour, 24 * kHour}) {
    const std::vector<UsageHistory::Point> points = history.Points("default", "cpu", span, kEnd);
    ASSERT_GE(points.size(), 120U);
    EXPECT_LE(points.size(), 240U);
    EXPECT_GE(points.front().time, kEnd - span);
    EXPECT_GT(points.back().time - points.front().time, span * 98 / 100);
  }
  EXPECT_TRUE(history.Points("other", "cpu", kHour, kEnd).empty());
}

}  // namespace
}  // namespace berth::views
