#include <gtest/gtest.h>

#include "core/placement/eligibility.h"

namespace berth {
namespace {

using enum Operator;
using enum TaintEffect;

const NodeSpec& LabelledNode() {
  static const NodeSpec node{.name = "n1", .labels = {{"zone", "a"}, {"cores", "16"}, {"blank", ""}}};
  return node;
}

TEST(NodeAffinityTest, AppliesEachOperator) {
  const struct {
    Requirement requirement;
    bool passes;
  } cases[] = {
      {{"zone", kIn, {"a", "b"}}, true},
      {{"zone", kIn, {"b"}}, false},
      {{"missing", kIn, {""}}, false},
      {{"blank", kIn, {""}}, true},
      {{"zone", kNotIn, {"a"}}, false},
      {{"missing", kNotIn, {"a"}}, true},
      {{"blank", kExists}, true},
      {{"missing", kExists}, false},
      {{"blank", kDoesNotExist}, false},
      {{"missing", kDoesNotExist}, true},
      {{"cores", kGreaterThan, {"9"}}, true},
      {{"cores", kGreaterThan, {"16"}}, false},
      {{"cores", kLessThan, {"17"}}, true},
      {{"cores", kLessThan, {"16"}}, false},
      {{"cores", kLessThan, {" 17"}}, false},
      {{"cores", kLessThan, {"17", "18"}}, false},
      {{"cores", kLessThan, {"99999999999999999999"}}, false},
      {{"zone", kLessThan, {"17"}}, false},
      {{"missing", kLessThan, {"17"}}, false},
  };
  for (const auto& c : cases) {
    const Constraints constraints{.node_affinity = {{NodeTerm{.labels = {c.requirement}}}}};
    EXPECT_EQ(!CheckFixedRules(constraints, LabelledNode()), c.passes) << "case " << &c - cases;
  }
}

TEST(NodeAffinityTest, NeedsAllOfAnyTerm) {
  const Requirement yes{"zone", kExists};
  const Requirement no{"zone", kDoesNotExist};
  const struct {
    const char* name;
    std::vector<NodeTerm> terms;
    bool passes;
  } cases[] = {
      {"no terms", {}, false},
      {"empty term", {NodeTerm{}}, false},
      {"one requirement fails", {{.labels = {yes, no}}}, false},
      {"second term matches", {{.labels = {no}}, {.labels = {yes}}}, true},
      {"named", {{.labels = {yes}, .names = {{"", kIn, {"n1"}}}}}, true},
      {"named out", {{.labels = {yes}, .names = {{"", kNotIn, {"n1"}}}}}, false},
  };
  for (const auto& c : cases) {
    const auto want = c.passes ? std::nullopt : std::optional(Refusal{.rule = Rule::kNodeAffinity});
    EXPECT_EQ(CheckFixedRules({.node_affinity = c.terms}, LabelledNode()), want) << c.name;
  }
}

TEST(NodeSelectorTest, NamesTheLabelThatDiffers) {
  EXPECT_EQ(CheckFixedRules({.node_selector = {{"zone", "a"}, {"blank", ""}}}, LabelledNode()), std::nullopt);
  EXPECT_EQ(CheckFixedRules({.node_selector = {{"blank", ""}, {"zone", "b"}}}, LabelledNode()),
            (Refusal{Rule::kNodeSelector, "zone=b"}));
  EXPECT_EQ(CheckFixedRules({.node_selector = {{"missing", ""}}}, LabelledNode()),
            (Refusal{Rule::kNodeSelector, "missing="}));
}

TEST(TaintsTest, RefusesUnlessTolerated) {
  const struct {
    Taint taint;
    Toleration toleration;
    const char* refused;
  } cases[] = {
      {{"spot", "", kNoSchedule}, {.key = "other"}, "spot:NoSchedule"},
      {{"spot", "yes", kNoExecute}, {.key = "spot"}, "spot=yes:NoExecute"},
      {{"spot", "yes", kNoExecute}, {"spot", "yes", false, kNoSchedule}, "spot=yes:NoExecute"},
      {{"spot", "yes", kNoExecute}, {"spot", "yes", false, kNoExecute}, nullptr},
      {{"spot", "yes", kNoExecute}, {"spot", "no", true}, nullptr},
      {{"spot", "yes", kNoSchedule}, {.any_value = true}, nullptr},
      {{"spot", "yes", kPreferNoSchedule}, {.key = "other"}, nullptr},
  };
  for (const auto& c : cases) {
    const auto want = c.refused == nullptr ? std::nullopt : std::optional(Refusal{Rule::kNodeTaint, c.refused});
    EXPECT_EQ(CheckFixedRules({.tolerations = {c.toleration}}, {.taints = {c.taint}}), want) << "case " << &c - cases;
  }
}

TEST(CordonTest, RefusesUnlessTolerated) {
  EXPECT_EQ(CheckFixedRules({}, {.cordoned = true}), Refusal{.rule = Rule::kNodeCordoned});
  EXPECT_EQ(CheckFixedRules({.tolerates_cordon = true}, {.cordoned = true}), std::nullopt);
}

}  // namespace
}  // namespace berth
