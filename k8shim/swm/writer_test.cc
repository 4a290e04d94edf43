#include "k8shim/swm/writer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>

namespace berth::k8shim::swm {
namespace {

TEST(FindPatchTest, HoldsOnlyWhatDiffers) {
  const struct {
    const char *stored, *wanted, *patch;
  } cases[] = {
      {R"({"a": 1, "default": 2})", R"({"a": 1.0, "b": null, "c": []})", ""},
      {R"({"a": [{"x": 1, "default": 2}]})", R"({"a": [{"x": 1}]})", ""},
      {R"({"a": [1, 2]})", R"({"a": [1]})", R"({"a":[1]})"},
      {R"({"a": {"x": 1, "y": 2}})", R"({"a": {"x": 1, "y": null}})", R"({"a":{"y":null}})"},
      {"{}", R"({"required": {}, "zero": 0, "none": null})", R"({"required":{},"zero":0})"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(FindPatch(JsonDocument(c.stored).root(), JsonDocument(c.wanted).root()), c.patch) << c.wanted;
  }
}

class WriterTest : public testing::Test, private ApiClient, private Timers {
 protected:
  void Pass(absl::Duration time) {
    const absl::Duration end = now_ + time;
    for (auto next = tasks_.begin(); next != tasks_.end() && next->first <= end; next = tasks_.begin()) {
      now_ = next->first;
      tasks_.extract(next).mapped()();
    }
    now_ = end;
  }

  void Order(const std::string& version, const std::string& phase) {
    Orders orders;
    orders.AlignStatus(kApplicationKind, {.space = "ns", .name = "a", .version = version},
                       R"({"phase":")" + phase + "\"}");
    writer_.Replace("ns", orders.Take());
    Pass(absl::Seconds(1));
  }

  // Answers the one request that is open, and returns the end of its path.
  std::string Answer(int code, const std::string& version = "") {
    if (calls_.size() != 1) return std::to_string(calls_.size()) + " requests";
    const auto [request, done] = std::exchange(calls_, {}).front();
    done({.outcome = ApiResult::Outcome::kAnswered,
          .code = code,
          .body = R"({"metadata": {"resourceVersion": ")" + version + "\"}}",
          .message = "because"});
    Pass(absl::Seconds(1));
    return request.path.substr(request.path.rfind('/') + 1);
  }

  bool binding_ = false;
  std::deque<std::pair<ApiRequest, Done>> calls_;
  Writer writer_{*this, *this, {[] { return true; }, [this] { return !binding_; }, [](const std::string&) {}}};

 private:
  RequestId Send(ApiRequest request, Done done) override {
    calls_.emplace_back(std::move(request), std::move(done));
    return calls_.size();
  }
  RequestId Stream(ApiRequest request, Data /*data*/, Done done) override { return Send(request, done); }
  void Cancel(RequestId /*request*/) override {}
  [[nodiscard]] absl::Duration Now() const override { return now_; }
  [[nodiscard]] absl::Time WallTime() const override { return absl::UnixEpoch() + now_; }
  void After(absl::Duration delay, std::function<void()> task) override {
    tasks_.emplace(now_ + delay, std::move(task));
  }

  absl::Duration now_;
  std::multimap<absl::Duration, std::function<void()>> tasks_;
};

TEST_F(WriterTest, AStatusYieldsToBindingsAndOnlyTheLatestIsWritten) {
  binding_ = true;
  Order("1", "Pending");
  Order("1", "Running");
  EXPECT_TRUE(calls_.empty());
  binding_ = false;
  Pass(absl::Seconds(1));
  ASSERT_EQ(calls_.size(), 1U);
  EXPECT_THAT(calls_.front().first.body, testing::HasSubstr("Running"));
}

TEST_F(WriterTest, WritesNothingMoreUntilTheWatchHasShownTheResult) {
  Order("1", "Pending");
  EXPECT_EQ(Answer(200, "2"), "status");
  Order("1", "Running");
  EXPECT_TRUE(calls_.empty());
  Order("2", "Running");
  EXPECT_EQ(Answer(200, "3"), "status");
}

TEST_F(WriterTest, DoesNotRepeatWhatTheServerDropsOrRefuses) {
  Order("1", "Pruned");
  EXPECT_EQ(Answer(200, "1"), "status");
  Order("1", "Pruned");
  Pass(absl::Minutes(5));
  EXPECT_TRUE(calls_.empty());

  Order("1", "Invalid");
  EXPECT_EQ(Answer(422), "status");
  Pass(absl::Minutes(5));
  EXPECT_TRUE(calls_.empty());
  EXPECT_EQ(writer_.OutcomeOf("Application ns/a").problem, "because");
}

TEST_F(WriterTest, WritesToTheObjectItselfIfItHasNoSubresource) {
  Order("1", "Running");
  EXPECT_EQ(Answer(404), "status");
  EXPECT_EQ(Answer(200, "2"), "a");
}

}  // namespace
}  // namespace berth::k8shim::swm
