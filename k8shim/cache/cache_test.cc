#include "k8shim/cache/cache.h"

#include <gtest/gtest.h>

#include <limits>

namespace berth::k8shim {
namespace {

using Lines = std::vector<std::string>;

Pod MakePod(const std::string& name, const std::string& uid, const std::string& node = "", int64_t cpu = 1) {
  return {.uid = uid,
          .space = "ns",
          .name = name,
          .node = node,
          .shape = std::make_shared<Shape>(Shape{.request = {{"cpu", cpu}}}),
          .labels = std::make_shared<Labels>()};
}

class Observed : public Cache::Observer {
 public:
  Lines Changes() { return std::exchange(changes_, {}); }
  void Set(Pod pod) { cache.SetPod(cache.Share(std::move(pod))); }

  Cache cache{*this};

 private:
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override {
    changes_.push_back(after == nullptr ? "-" + before->uid : (before == nullptr ? "+" : "~") + after->uid);
  }
  void OnNodeChanged(const std::string& name, const Node* node) override {
    changes_.push_back((node == nullptr ? "-" : "+") + name);
  }
  void OnNamespaceChanged(const std::string& name) override { changes_.push_back(name); }

  Lines changes_;
};

TEST(CacheTest, ARelistIsADiffWithBoundPodsBeforeWaitingOnes) {
  Observed it;
  it.Set(MakePod("same", "A"));
  it.Set(MakePod("recreated", "B", "n1", 5));
  it.Set(MakePod("resized", "C", "n1", 2));
  it.Changes();
  it.cache.ReplacePods({it.cache.Share(MakePod("same", "A")), it.cache.Share(MakePod("recreated", "D")),
                        it.cache.Share(MakePod("resized", "C", "n1", 3))});
  EXPECT_EQ(it.Changes(), (Lines{"-B", "~C", "+D"}));
  EXPECT_TRUE(it.cache.usage().Used("n1", "cpu") == 3);
}

TEST(CacheTest, ANewUidUnderAKnownNameIsARemovalAndAnAddition) {
  Observed it;
  it.Set(MakePod("p", "A"));
  it.Set(MakePod("p", "B"));
  it.cache.RemovePod("A");
  it.cache.ReplaceNodes({{"1", "n1"}, {"2", "n2"}, {"3", "n3"}});
  it.cache.ReplaceNodes({{"1", "n1"}, {"4", "n2"}});
  EXPECT_EQ(it.Changes(), (Lines{"+A", "-A", "+B", "+n1", "+n2", "+n3", "-n3", "-n2", "+n2"}));
}

TEST(CacheTest, UsageIsExactAfterHugePods) {
  Observed it;
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  it.Set(MakePod("a", "A", "n1", 1));
  it.Set(MakePod("b", "B", "n1", kLargest));
  it.Set(MakePod("c", "C", "n1", kLargest));
  EXPECT_TRUE(it.cache.usage().Used("n1", "cpu") > kLargest);
  it.cache.RemovePod("B");
  it.cache.RemovePod("C");
  EXPECT_TRUE(it.cache.usage().Used("n1", "cpu") == 1);
}

TEST(InternerTest, SharesEqualValuesUntilTheirLastUserGoes) {
  Interner<std::string> interner;
  auto first = std::make_shared<const std::string>("x");
  auto second = std::make_shared<const std::string>("x");
  interner.Share(first);
  interner.Share(second);
  EXPECT_EQ(first, second);
  first.reset();
  EXPECT_EQ(interner.size(), 1);
  second.reset();
  EXPECT_EQ(interner.size(), 0);
}

}  // namespace
}  // namespace berth::k8shim
