#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "k8shim/binding/requests.h"
#include "k8shim/election/catch_up.h"
#include "k8shim/election/elector.h"
#include "k8shim/election/fenced_client.h"
#include "k8shim/preemption/requests.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim {
namespace {

using absl::Seconds;
using ::testing::HasSubstr;

// Time and the API server, both moved by hand.
class World : public testing::Test, public Timers, public ApiClient {
 public:
  [[nodiscard]] absl::Duration Now() const override { return now_; }
  [[nodiscard]] absl::Time WallTime() const override { return absl::UnixEpoch() + now_; }
  void After(absl::Duration delay, std::function<void()> task) override { tasks_.emplace(now_ + delay, task); }
  RequestId Send(ApiRequest request, Done done) override {
    open_.emplace_back(std::move(request), std::move(done));
    return 1;
  }
  RequestId Stream(ApiRequest request, Data /*data*/, Done done) override { return Send(request, done); }
  void Cancel(RequestId /*request*/) override {}

 protected:
  void Advance(absl::Duration by) {
    const absl::Duration end = now_ + by;
    while (!tasks_.empty() && tasks_.begin()->first <= end) {
      auto task = tasks_.extract(tasks_.begin());
      now_ = std::max(now_, task.key());
      task.mapped()();
    }
    now_ = end;
  }

  // Answers the oldest request, and returns its body.
  std::string Answer(int code, const std::string& body = "") {
    if (open_.empty()) return "no request";
    const auto [request, done] = open_.front();
    open_.pop_front();
    done({.outcome = ApiResult::Outcome::kAnswered, .code = code, .body = body});
    return request.body;
  }

  absl::Duration now_;
  std::multimap<absl::Duration, std::function<void()>> tasks_;
  std::deque<std::pair<ApiRequest, Done>> open_;
};

std::string Stored(const std::string& holder, int transitions, int version) {
  return absl::StrCat(R"({"metadata": {"uid": "U", "resourceVersion": ")", version, R"("}, "spec": {)",
                      R"("acquireTime": "2000-01-01T00:00:00.000000Z", "leaseDurationSeconds": 30, )",
                      R"("holderIdentity": ")", holder, R"(", "leaseTransitions": )", transitions, "}}");
}

class ElectorTest : public World {
 protected:
  ElectorTest() { Advance(Seconds(0)); }

  void Lead() {
    Answer(404);
    Answer(201, Stored("me", 0, 1));
    ASSERT_NE(elector_.held(), nullptr);
  }

  bool warm_ = true;
  absl::Status deposed_;
  Elector elector_{*this,
                   *this,
                   {.lease = {"space", "berth"}, .identity = "me"},
                   {.caches_warm = [this] { return warm_; },
                    .core_reachable = [] { return true; },
                    .on_change = [] {},
                    .on_deposed = [this](absl::Status why) { deposed_ = std::move(why); }}};
};

TEST_F(ElectorTest, WaitsOutTheHoldersDurationFromItsLastChangeEvenIfTheLeaseIsDeleted) {
  Answer(200, Stored("other", 4, 1));
  Advance(Seconds(29));
  Answer(200, Stored("other", 4, 2));
  Advance(Seconds(29));
  Answer(404);
  EXPECT_TRUE(open_.empty());
  EXPECT_EQ(elector_.Problem(), "");
  Advance(Seconds(30));
  Answer(404);
  EXPECT_THAT(Answer(201), HasSubstr(R"("holderIdentity":"me","leaseDurationSeconds":15,"leaseTransitions":5)"));
}

TEST_F(ElectorTest, TakesAFreeLeaseOnceWarmWithALaterStartThoughItsClockIsBehind) {
  warm_ = false;
  Answer(200, Stored("", 4, 7));
  EXPECT_TRUE(open_.empty());
  warm_ = true;
  Advance(Seconds(1));
  Answer(200, Stored("", 4, 7));
  EXPECT_THAT(Answer(409), testing::AllOf(HasSubstr(R"("resourceVersion":"7")"), HasSubstr("2000-01-01T00:00:00.1")));
  EXPECT_EQ(elector_.held(), nullptr);
}

TEST_F(ElectorTest, CountsFromTheSendingOfARenewalAndNeedsNoTimerToStop) {
  Lead();
  Advance(Seconds(3));
  Answer(200, Stored("me", 0, 1));
  Advance(Seconds(9));
  Answer(200, Stored("me", 0, 2));
  EXPECT_NE(elector_.held(), nullptr);
  now_ += Seconds(1);
  EXPECT_EQ(elector_.held(), nullptr);
}

TEST_F(ElectorTest, IsDeposedByATermThatHasComeAndGone) {
  Lead();
  Advance(Seconds(3));
  Answer(200, Stored("", 1, 5));
  EXPECT_TRUE(absl::IsAborted(deposed_));
  EXPECT_EQ(elector_.held(), nullptr);
}

TEST_F(ElectorTest, ResigningWhileTakingFreesTheLease) {
  Answer(404);
  bool resigned = false;
  elector_.Resign([&] { resigned = true; });
  Answer(201, Stored("me", 0, 1));
  EXPECT_EQ(elector_.held(), nullptr);
  Answer(200, Stored("me", 0, 1));
  EXPECT_FALSE(resigned);
  EXPECT_THAT(Answer(200, Stored("", 0, 2)), HasSubstr(R"("holderIdentity":"")"));
  EXPECT_TRUE(resigned);
}

TEST_F(World, TheFenceStampsBindingsAndEvictionsAndStopsWritesWithoutTheLease) {
  const Lease lease{.uid = "U", .transitions = 7};
  const Lease* held = &lease;
  FencedClient client(*this, *this, [&] { return held; });
  Pod pod;
  pod.name = R"("annotations":{)";
  for (const ApiRequest& request : {BindRequest(pod, {}), EvictionRequest(pod, false)}) {
    client.Send(request, [](const ApiResult&) {});
    const JsonDocument sent(Answer(201));
    EXPECT_EQ(sent.root()["metadata"]["name"].String(), pod.name);
    EXPECT_EQ(sent.root()["metadata"]["annotations"][kLeaseUidAnnotation].String(), "U");
    EXPECT_EQ(sent.root()["metadata"]["annotations"][kLeaseTransitionsAnnotation].String(), "7");
  }
  held = nullptr;
  std::vector<ApiResult::Outcome> outcomes;
  const auto note = [&](const ApiResult& result) { outcomes.push_back(result.outcome); };
  client.Send(NominationRequest(pod, "n1"), note);
  client.Cancel(client.Send(BindRequest(pod, {}), note));
  client.Send(ReadRequest(pod), note);
  Advance(Seconds(0));
  EXPECT_THAT(outcomes, testing::ElementsAre(ApiResult::Outcome::kNotSent));
  EXPECT_EQ(open_.size(), 1);
}

TEST_F(World, CatchingUpFollowsAWatchThatMovesUntilItPassesTheRevision) {
  std::string version;
  bool done = false;
  const CatchUp catch_up(
      *this, *this, "space",
      {.version = [&] { return version; }, .nudge = [] { return true; }, .list = [] {}, .done = [&] { done = true; }});
  Answer(500);
  Advance(Seconds(1));
  Answer(200, R"({"metadata": {"resourceVersion": "100"}})");
  for (int at = 95; at <= 100; ++at) {
    EXPECT_FALSE(done);
    version = absl::StrCat(at);
    Advance(Seconds(1));
  }
  EXPECT_TRUE(done);
  EXPECT_FALSE(catch_up.listed());
}

TEST(LeaseTest, DefaultNames) {
  EXPECT_EQ(DefaultLeaseName({"a", "berth"}), "berth");
  EXPECT_EQ(DefaultLeaseName({"yunikorn", "Spark_1."}), "berth-spark-1-0");
}

}  // namespace
}  // namespace berth::k8shim
