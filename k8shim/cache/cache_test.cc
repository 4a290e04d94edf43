#include "k8shim/cache/cache.h"

#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <random>

#include "k8shim/cache/anti_affinity.h"
#include "k8shim/translate/matching.h"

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
  AntiAffinityIndex index{cache};
  // Each waiting pod's opponent, read only when the index says that it may have changed.
  std::map<std::string, std::string> opponents;

 private:
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override {
    changes_.push_back(after == nullptr ? "-" + before->uid : (before == nullptr ? "+" : "~") + after->uid);
    Note(index.OnPodChanged(before, after));
    if (after != nullptr) Note({after});
  }
  void OnNodeChanged(const std::string& name, const Node* node) override {
    changes_.push_back((node == nullptr ? "-" : "+") + name);
  }
  void OnNamespaceChanged(const std::string& name) override { Note(index.OnNamespaceChanged(name)); }
  void Note(const std::vector<PodPtr>& pods) {
    for (const PodPtr& pod : pods) opponents[pod->uid] = std::string(index.Opponent(pod->uid));
  }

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

std::string FindOpponentSlowly(const Cache& cache, const Pod& pod) {
  std::set<std::string> holders;
  for (const PodPtr& other : cache.Pods()) {
    if (other->anti_affinity == nullptr) continue;
    for (const PodTerm& term : *other->anti_affinity) {
      if (Matches(term, pod, cache.FindNamespaceLabels(pod.space))) holders.insert(other->space + "/" + other->name);
    }
  }
  return holders.empty() ? "" : *holders.begin();
}

TEST(AntiAffinityIndexTest, AgreesWithAFullScanUnderRandomChanges) {
  using enum Requirement::Operator;
  const std::vector<PodTerm> terms = {
      {.labels = {{"app", kIn, {"0"}}}, .namespaces = {"0"}},
      {.labels = {{"app", kIn, {"1", "2", "1"}}}, .namespaces = {"0", "1"}},
      {.labels = {{"app", kNotIn, {"0"}}}, .namespace_selector = Selector{{"team", kIn, {"0"}}}},
  };
  int opposed = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const auto digit = [&](unsigned limit) { return std::to_string(random() % limit); };
    Observed it;
    for (int step = 0; step < 100; ++step) {
      const unsigned number = random() % 8;
      Pod pod = MakePod(std::to_string(number), std::to_string(number), random() % 2 == 0 ? "n1" : "");
      pod.space = std::to_string(number % 2);
      pod.labels = std::make_shared<Labels>(Labels{{"app", digit(4)}});
      if (pod.bound()) {
        pod.anti_affinity =
            std::make_shared<std::vector<PodTerm>>(std::vector{terms[random() % 3], terms[random() % 3]});
      }
      it.Set(pod);
      if (random() % 2 == 0) it.cache.RemovePod(digit(8));
      if (random() % 4 == 0) it.cache.ReplaceNamespaces({{digit(2), {{"team", digit(2)}}}});
      for (const PodPtr& waiting : it.cache.Pods()) {
        if (waiting->bound()) continue;
        ASSERT_EQ(it.opponents[waiting->uid], FindOpponentSlowly(it.cache, *waiting)) << "seed " << seed;
        opposed += it.opponents[waiting->uid].empty() ? 0 : 1;
      }
    }
  }
  EXPECT_GT(opposed, 1000);
}

}  // namespace
}  // namespace berth::k8shim
