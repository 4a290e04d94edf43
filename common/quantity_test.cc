#include "common/quantity.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace berth {
namespace {

using ::testing::HasSubstr;

TEST(QuantityTest, ReadsEveryFormExactly) {
  const struct {
    const char* text;
    Unit unit;
    int64_t up, down;
  } cases[] = {
      {"3", Unit::kThousandths, 3000, 3000},
      {"250m", Unit::kThousandths, 250, 250},
      {".5", Unit::kThousandths, 500, 500},
      {"+5.", Unit::kWhole, 5, 5},
      {"-0", Unit::kWhole, 0, 0},
      {"100u", Unit::kThousandths, 1, 0},
      {"1e-2000000000", Unit::kWhole, 1, 0},
      {"0e2000000000", Unit::kWhole, 0, 0},
      {"1.5Gi", Unit::kWhole, 1610612736, 1610612736},
      {"1288490188800m", Unit::kWhole, 1288490189, 1288490188},
      {"1E", Unit::kWhole, 1'000'000'000'000'000'000, 1'000'000'000'000'000'000},
      {"1E3", Unit::kWhole, 1000, 1000},
      {"0.50000000000000000000000001Ei", Unit::kWhole, (int64_t{1} << 59) + 1, int64_t{1} << 59},
      {"9223372036854775807", Unit::kWhole, INT64_MAX, INT64_MAX},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.text);
    const Quantity quantity = Quantity::Parse(c.text).value();
    EXPECT_EQ(quantity.RoundUp(c.unit).value(), c.up);
    EXPECT_EQ(quantity.RoundDown(c.unit).value(), c.down);
  }
}

TEST(QuantityTest, NamesWhatIsWrong) {
  const struct {
    std::string text;
    const char* problem;
  } cases[] = {
      {"", "not a number"},      {"1K", "\"1K\" is not a number"},
      {"Gi", "not a number"},    {"1 Gi", "not a number"},
      {"1e", "not a number"},    {"1e 3", "not a number"},
      {"1.2.3", "not a number"}, {"-1m", "\"-1m\" is negative"},
      {"-9e99", "negative"},     {"8Ei", "too large"},
      {"1e19", "too large"},     {std::string(65, '1'), "longer than 64"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(Quantity::Parse(c.text).status().ToString(), HasSubstr(c.problem)) << c.text;
  }
}

TEST(QuantityTest, SumsRoundOnceAndNeverWrap) {
  const Quantity half = Quantity::Parse("500u").value();
  EXPECT_EQ((half + half).RoundUp(Unit::kThousandths).value(), 1);

  Quantity huge = Quantity::Parse("5Ei").value();
  for (int i = 0; i < 200; ++i) {
    huge += huge;
    ASSERT_TRUE(absl::IsOutOfRange(huge.RoundUp(Unit::kWhole).status()));
  }
  EXPECT_TRUE(absl::IsOutOfRange(Quantity::Parse("2E")->RoundUp(Unit::kThousandths).status()));
}

TEST(QuantityTest, FormatsAsPeopleWrite) {
  EXPECT_EQ(FormatAmount("cpu", 4000), "4");
  EXPECT_EQ(FormatAmount("cpu", 1500), "1500m");
  EXPECT_EQ(FormatAmount("memory", int64_t{12} << 30), "12Gi");
  EXPECT_EQ(FormatAmount("memory", 5'000'000'000), "5G");
  EXPECT_EQ(FormatAmount("memory", 0), "0");
  EXPECT_EQ(FormatAmount("memory", 1025), "1025");
  EXPECT_EQ(FormatAmount("nvidia.com/gpu", 1024), "1024");
}

}  // namespace
}  // namespace berth
