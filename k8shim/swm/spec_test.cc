#include "k8shim/swm/spec.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "k8shim/swm/amounts.h"
#include "k8shim/swm/names.h"
#include "k8shim/swm/roster.h"

namespace berth::k8shim::swm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr const char* kPlainTemplate = R"({"spec": {"containers": [{"name": "c"}]}})";

std::string WorkloadText(const std::string& name, const std::string& more = "",
                         const std::string& pod = kPlainTemplate) {
  return absl::Substitute(R"({"basename": "$0", "template": $1 $2 $3})", name, pod, more.empty() ? "" : ",", more);
}

std::string ChannelTo(const std::string& application, const std::string& workload, const std::string& more = "") {
  return absl::Substitute(R"("channels": [{"otherWorkload": {"applicationName": "$0", "basename": "$1"} $2 $3}])",
                          application, workload, more.empty() ? "" : ",", more);
}

SpecPtr Read(const std::string& workloads, const std::string& name = "app") {
  const Application application{{.space = "ns", .name = name, .uid = "UID"}, "g"};
  return ReadSpec(absl::StrCat(R"({"workloads": [)", workloads, "]}"), application, EnsembleOf(application), "berth");
}

TEST(AmountsTest, ReadsSecondsAndDurations) {
  const std::pair<const char*, std::optional<int64_t>> cases[] = {
      {R"("4m")", 4'000'000},
      {R"("4e-3")", 4'000'000},
      {"0.0068", 6'800'000},
      {"1e-9", 1},
      {R"("10s")", 10'000'000'000},
      {R"("1ns")", 1},
      {R"("2.5\u00b5s")", 2500},
      {R"("1m30s")", 90'000'000'000},
      {R"(" 2 ")", 2'000'000'000},
      {R"("-1s")", {}},
      {R"("inf")", {}},
      {R"("1E")", {}},
      {R"("4 ms")", {}},
      {"true", {}},
  };
  for (const auto& [text, want] : cases) {
    SCOPED_TRACE(text);
    std::string problem;
    EXPECT_EQ(ReadNanoseconds(JsonDocument(absl::StrCat(R"({"it": )", text, "}")).root(), "it", problem), want);
    EXPECT_EQ(problem.empty(), want.has_value());
  }
}

TEST(NamesTest, MakesDistinctNamesForServices) {
  EXPECT_EQ(ToName("a-b"), "a-b");
  const std::string stem(70, 'a');
  for (const std::string& text : {std::string("1.A_"), std::string(), stem})
    EXPECT_EQ(ToName(ToName(text)), ToName(text));
  EXPECT_NE(ToName(stem + "1"), ToName(stem + "2"));
}

TEST(SpecTest, FramesRaiseTheBandwidthButNeverLowerIt) {
  const std::pair<const char*, int64_t> cases[] = {
      {R"("bandwidth": "0.250000e9")", 250'000'000},
      {R"("framesize": 250, "sendInterval": "2m")", 1'000'000},
      {R"("framesize": 250, "sendInterval": "2m", "bandwidth": "2M")", 2'000'000},
      {R"("framesize": "250", "sendInterval": "1s", "bandwidth": "")", 200'000},
  };
  for (const auto& [needs, want] : cases) {
    SCOPED_TRACE(needs);
    const SpecPtr spec = Read(WorkloadText("web", ChannelTo("", "db", needs)));
    ASSERT_EQ(spec->channels.size(), 1U);
    EXPECT_EQ(spec->channels[0].bandwidth, want);
    EXPECT_EQ(spec->channels[0].name, "app-web-to-app-db");
  }
}

TEST(SpecTest, NamesWhatIsWrong) {
  const std::pair<std::string, const char*> cases[] = {
      {WorkloadText("Web"), "basename must be"},
      {WorkloadText("web") + "," + WorkloadText("web"), "the same basename"},
      {WorkloadText("web", "", "{}"), "containers is missing"},
      {WorkloadText("web", R"("costs": {"n1": "NaN"})"), R"(costs gives node "n1" "NaN")"},
      {WorkloadText("web", R"("nodeRecommendations": {"n1": 1e7})"), "within 1000000"},
      {WorkloadText("web", ChannelTo("", "db", R"("bandwidth": "5Mbps")")), R"(bandwidth is "5Mbps")"},
      {WorkloadText("web", ChannelTo("", "")), "otherWorkload.basename"},
      {WorkloadText("web", "",
                    R"({"metadata": {"labels": {"berth.dev/migration": "hot"}}, "spec": {"containers": [{}]}})"),
       R"(is "hot")"},
      {WorkloadText("web", "", R"({"spec": {"containers": [{}], "schedulingGates": [{"name": "g"}]}})"), "gates"},
  };
  for (const auto& [workloads, want] : cases) {
    SCOPED_TRACE(workloads);
    const SpecPtr spec = Read(workloads);
    ASSERT_TRUE(spec->problem);
    EXPECT_THAT(spec->problem->text, HasSubstr(want));
  }
}

TEST(SpecTest, OnlyAChangeOfThePodItselfIsANewRevision) {
  const auto revision = [](const std::string& labels, const std::string& scheduler, const std::string& more = "") {
    const std::string pod = absl::Substitute(
        R"({"metadata": {"labels": {$0}}, "spec": {"containers": [{}], "schedulerName": "$1"}})", labels, scheduler);
    return Read(WorkloadText("web", more, pod))->workloads.at(0).blueprint.revision;
  };
  EXPECT_EQ(revision("", ""), revision(R"("berth.dev/migration": "never")", "qos-scheduler", R"("costs": {"n1": 1})"));
  EXPECT_NE(revision("", ""), revision(R"("tier": "web")", ""));
}

TEST(SpecTest, ThePrototypeHasTheDefaultsOfTheApiServer) {
  const SpecPtr spec = Read(WorkloadText("web", "", R"({"metadata": {"labels": {"v": "2", "berth.dev/app-id": "x"}},
      "spec": {"hostNetwork": true, "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
                 [{"topologyKey": "zone", "labelSelector": {}, "matchLabelKeys": ["v"]}]}},
               "containers": [{"ports": [{"containerPort": 53, "protocol": "UDP"}],
                               "resources": {"requests": {"cpu": 0.5}, "limits": {"cpu": 2, "memory": "1Ki"}}}]}})"));
  const Pod& pod = *spec->workloads.at(0).prototype;
  EXPECT_THAT(pod.shape->request, ElementsAre(Pair("cpu", 500), Pair("memory", 1024), Pair("pods", 1)));
  EXPECT_EQ(pod.shape->constraints.ports, (std::vector<Port>{{53, "UDP", ""}}));
  EXPECT_EQ(pod.shape->constraints.anti_affinity.at(0).labels, (Selector{{"v", Requirement::Operator::kIn, {"2"}}}));
  EXPECT_EQ(pod.membership->application, "ns/ApplicationGroup/g");
}

class RosterTest : public testing::Test {
 protected:
  std::string Decide(std::initializer_list<Specs*> all) {
    members_.clear();
    for (Specs* specs : all) members_.push_back({.specs = specs});
    return Admit({"g", true, &group_, [this](const Member&) { return verdict_; }}, members_);
  }

  static SpecPtr Many(int count, const std::string& application) {
    std::string text = WorkloadText("w0");
    for (int i = 1; i < count; ++i) absl::StrAppend(&text, ",", WorkloadText(absl::StrCat("w", i)));
    return Read(text, application);
  }

  Group group_;
  Verdict verdict_;
  std::vector<Member> members_;
};

TEST_F(RosterTest, ApplicationsThatNeedEachOtherStartTogether) {
  Specs a{Read(WorkloadText("main", ChannelTo("b", "main")), "a")};
  Specs b{Read(WorkloadText("main", ChannelTo("a", "main")), "b")};
  Decide({&a});
  EXPECT_EQ(a.accepted, nullptr);
  EXPECT_THAT(members_[0].problem->text, HasSubstr(R"("b/main", which is missing from group g)"));
  EXPECT_EQ(Decide({&a, &b}), "");
  EXPECT_EQ(a.accepted, a.latest);
  EXPECT_EQ(b.accepted, b.latest);

  Decide({&a});
  EXPECT_EQ(a.accepted, a.latest);
  EXPECT_TRUE(members_[0].problem);
}

TEST_F(RosterTest, TheEditThatOverfillsAGroupIsRefused) {
  Specs a{Many(100, "a")};
  Specs b{Many(156, "b")};
  Decide({&a, &b});
  const SpecPtr before = std::exchange(a.latest, Many(101, "a"));
  Decide({&a, &b});
  EXPECT_EQ(a.accepted, before);
  EXPECT_EQ(members_[0].problem->text, "Group g would have 257 workloads; the most is 256.");
  EXPECT_FALSE(members_[1].problem);
}

TEST_F(RosterTest, AnEditWaitsForItsVerdictButNotForMoreMembers) {
  Specs a{Many(1, "a")};
  Decide({&a});
  const SpecPtr before = std::exchange(a.latest, Many(2, "a"));
  group_.min_member = 3;
  verdict_.pending = true;
  Decide({&a});
  EXPECT_EQ(a.accepted, before);

  verdict_.pending = false;
  Specs late{Many(1, "late")};
  EXPECT_THAT(Decide({&a, &late}), HasSubstr("2 of the 3"));
  EXPECT_EQ(a.accepted, a.latest);
  EXPECT_EQ(late.accepted, nullptr);
}

}  // namespace
}  // namespace berth::k8shim::swm
