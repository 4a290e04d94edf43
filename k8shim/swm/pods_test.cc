#include "k8shim/swm/pods.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace berth::k8shim::swm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using Phase = OwnedPod::Phase;

class PodsTest : public testing::Test, private Cache::Observer {
 protected:
  PodsTest() {
    spec_.blueprint = {
        .space = "ns", .name = "a-w", .workload = "a/w", .revision = "1", .owner_reference = "{}", .spec = "{}"};
    cache_.SetNode({.name = "n1"});
    cache_.SetNode({.name = "n2"});
  }

  OwnedPod& Show(const std::string& uid, Phase phase, const std::string& node = "n1") {
    return pods_.items["ns/a-w"] = {
               {.space = "ns", .name = "a-w", .uid = uid, .owner = "A"}, "a/w", "1", node, phase, true};
  }

  // What is ordered when the core would have the workload started on n2.
  std::vector<std::string> Look(absl::Duration later = absl::ZeroDuration()) {
    Scene scene{.now = now_ += later, .plan_is_fresh = true};
    Workload& workload = scene.workloads.emplace_back(Workload{.member = &member_,
                                                               .spec = &spec_,
                                                               .moving = moving_,
                                                               .pods = pods_.In("ns"),
                                                               .last = &memory_["a/w"],
                                                               .plan = {.node = "n2", .startable = true}});
    ObservePods(workload, cache_, now_);
    Orders orders;
    TendPods(scene, {cache_, pods_, stored_ ? &*stored_ : nullptr, [](const std::string&) { return Outcome(); }},
             orders);
    trouble_ = workload.trouble ? workload.trouble->text : "";
    std::vector<std::string> lines;
    for (const Order& it : orders.Take())
      lines.push_back((it.request.verb == Verb::kPost ? "create " : "delete ") + it.key);
    return lines;
  }

  void Restart() { memory_ = ReadLastPods(ToText(memory_)); }

  Cache cache_{*this};
  Application application_{{.uid = "A"}};
  const Member member_{.application = &application_};
  WorkloadSpec spec_;
  Table<OwnedPod> pods_;
  LastPods memory_;
  std::optional<LastPods> stored_;
  absl::Time now_ = absl::FromUnixSeconds(1'000'000);
  bool moving_ = false;
  std::string trouble_;

 private:
  void OnPodChanged(const PodPtr& /*before*/, const PodPtr& /*after*/) override {}
  void OnNodeChanged(const std::string& /*name*/, const Node* /*node*/) override {}
  void OnNamespaceChanged(const std::string& /*name*/) override {}
};

TEST_F(PodsTest, CreatesNoPodDuringAMigration) {
  moving_ = true;
  EXPECT_THAT(Look(), IsEmpty());
  moving_ = false;
  EXPECT_THAT(Look(), ElementsAre("create Pod ns/a-w"));
}

TEST_F(PodsTest, EachFailureInARowWaitsTwiceAsLong) {
  absl::Duration delay = kFirstRetry;
  for (const char* uid : {"1", "2", "3"}) {
    Show(uid, Phase::kFailed);
    EXPECT_THAT(Look(), IsEmpty());
    EXPECT_THAT(Look(delay - absl::Milliseconds(1)), IsEmpty());
    EXPECT_THAT(Look(absl::Milliseconds(1)), ElementsAre("delete Pod ns/a-w"));
    delay *= 2;
  }
}

TEST_F(PodsTest, ASuccessLastsUntilTheTemplateChanges) {
  Show("1", Phase::kSucceeded);
  EXPECT_THAT(Look(), IsEmpty());
  pods_.items.clear();
  Restart();
  EXPECT_THAT(Look(), IsEmpty());
  spec_.blueprint.revision = "2";
  EXPECT_THAT(Look(), ElementsAre("create Pod ns/a-w"));
}

TEST_F(PodsTest, AnOutdatedPodIsDeletedOnlyIfItIsNotBound) {
  spec_.blueprint.revision = "2";
  Show("1", Phase::kPending);
  EXPECT_THAT(Look(), IsEmpty());
  Show("1", Phase::kPending, "");
  EXPECT_THAT(Look(), ElementsAre("delete Pod ns/a-w"));
}

TEST_F(PodsTest, OnlyAStatelessPodIsReplacedWhileItTerminatesOnALostNode) {
  Show("1", Phase::kRunning).deleting = true;
  EXPECT_THAT(Look(), IsEmpty());
  cache_.RemoveNode("n1");
  EXPECT_THAT(Look(), ElementsAre(MatchesRegex("create Pod ns/a-w-.....")));
  spec_.blueprint.quality = Quality::kStateful;
  EXPECT_THAT(Look(), IsEmpty());
}

TEST_F(PodsTest, AStatefulPodThatFailsOnALostNodeMayStillRun) {
  spec_.blueprint.quality = Quality::kStateful;
  Show("uid", Phase::kRunning);
  Look();
  cache_.RemoveNode("n1");
  Show("uid", Phase::kFailed);
  Look(absl::Minutes(1));
  pods_.items.clear();
  Restart();
  EXPECT_THAT(Look(absl::Hours(1)), IsEmpty());
  EXPECT_THAT(trouble_, HasSubstr("berth.dev/stopped-pods=uid"));
  application_.stopped_pods = {"another", "uid"};
  EXPECT_THAT(Look(), ElementsAre("create Pod ns/a-w"));
}

TEST_F(PodsTest, TheNodeOfAStatefulPodIsStoredBeforeThePodIsMade) {
  spec_.blueprint.quality = Quality::kStateful;
  stored_.emplace();
  EXPECT_THAT(Look(), IsEmpty());
  stored_ = ReadLastPods(ToText(memory_));
  EXPECT_THAT(Look(), ElementsAre("create Pod ns/a-w"));
  Restart();
  cache_.RemoveNode("n2");
  EXPECT_THAT(Look(), IsEmpty());
  EXPECT_THAT(trouble_, HasSubstr("node n2"));
}

}  // namespace
}  // namespace berth::k8shim::swm
