#include "k8shim/cache/watches.h"

#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

// Real reflectors on a real loop, with the test as their API server.
class WatchesTest : public ::testing::Test, protected ApiClient, protected Cache::Observer {
 protected:
  struct Call {
    Data data;
    Done done;
  };

  WatchesTest() {
    List("nodes", "");
    List("pods", TestPod{"a", 1, "n1"}.ToJson());
    Await("nodes").data("");
    Await("pods").data("");
    for (const char* kind : {"namespaces", "configmaps", "priorityclasses", "poddisruptionbudgets",
                             "persistentvolumeclaims", "persistentvolumes", "storageclasses", "csinodes", "csidrivers",
                             "csistoragecapacities", "volumeattachments"}) {
      EXPECT_TRUE(behind_) << kind;
      List(kind, "");
      Await(kind).data("");
    }
  }

  void RunUntil(const std::function<bool()>& done) {
    const absl::Duration deadline = EventLoop::Now() + absl::Seconds(30);
    while (!done() && EventLoop::Now() < deadline) {
      loop_.After(absl::Milliseconds(5), [this] { loop_.Stop(); });
      loop_.Run();
    }
    ASSERT_TRUE(done());
  }

  Call& Await(const std::string& kind) {
    RunUntil([&] { return calls_.contains(kind); });
    return calls_.at(kind);
  }

  void End(const std::string& kind, const ApiResult& result) { calls_.extract(kind).mapped().done(result); }

  void List(const std::string& kind, const std::string& items, const std::string& next_page = "") {
    Await(kind).data("");
    Await(kind).data(
        absl::StrCat(R"({"metadata":{"resourceVersion":"1","continue":")", next_page, R"("},"items":[)", items, "]}"));
    End(kind, Answered(200));
  }

  void Event(const std::string& type, const TestPod& pod) {
    Await("pods").data(
        absl::StrCat(R"({"type":")", type, R"(","object":)", absl::StrReplaceAll(pod.ToJson(), {{"\n", ""}}), "}\n"));
  }

  RequestId Stream(ApiRequest request, Data data, Done done) override {
    calls_[request.path.substr(request.path.rfind('/') + 1)] = {std::move(data), std::move(done)};
    return 1;
  }
  RequestId Send(ApiRequest request, Done /*done*/) override {
    ADD_FAILURE() << "unexpected request for " << request.path;
    return 1;
  }
  void Cancel(RequestId /*request*/) override {}

  void OnPodChanged(const PodPtr& before, const PodPtr& after) override {
    changes_ += after == nullptr ? "-" + before->uid : "+" + after->uid;
  }
  void OnNodeChanged(const std::string& name, const Node* /*node*/) override { changes_ += name; }
  void OnNamespaceChanged(const std::string& name) override { changes_ += name; }

  std::map<std::string, Call> calls_;
  std::string changes_;
  bool behind_ = true;
  EventLoop loop_;
  Cache cache_{*this};
  Storage storage_{[](const Topic& /*topic*/) {}};
  Watches watches_{loop_, *this, cache_, storage_, {"berth"}, "default", [this](bool behind) { behind_ = behind; }};
};

TEST_F(WatchesTest, APodThatStopsBeingOfInterestIsRemoved) {
  EXPECT_FALSE(behind_);
  EXPECT_EQ(watches_.Problem(), "");
  Event("ADDED", {"b"});
  Event("ADDED", {.name = "theirs", .scheduler = "other"});
  Event("MODIFIED", {.name = "b", .metadata = R"("deletionTimestamp": "2030-01-01T00:00:00Z")"});
  Event("DELETED", {"a", 1, "n1"});
  EXPECT_EQ(changes_, "+A+B-B-A");
}

TEST_F(WatchesTest, ARelistCountsOnlyAfterItsLastPage) {
  End("pods", Answered(410));
  List("pods", TestPod{"abandoned"}.ToJson(), "more");
  End("pods", Answered(410));
  List("pods", TestPod{"b"}.ToJson(), "more");
  EXPECT_TRUE(behind_);
  EXPECT_EQ(changes_, "+A");
  List("pods", TestPod{"c"}.ToJson());
  EXPECT_EQ(changes_, "+A-A+B+C");
  RunUntil([&] { return !behind_; });
}

TEST_F(WatchesTest, TheCacheIsBehindUntilABrokenWatchHasCaughtUp) {
  End("nodes", Unanswered());
  EXPECT_TRUE(behind_);
  EXPECT_NE(watches_.Problem(), "");
  Await("nodes").data("");
  EXPECT_TRUE(behind_);
  RunUntil([&] { return !behind_; });
}

}  // namespace
}  // namespace berth::k8shim
