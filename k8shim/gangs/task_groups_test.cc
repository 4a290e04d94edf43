#include "k8shim/gangs/task_groups.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8shim/gangs/gang_rig.h"

namespace berth::k8shim {
namespace {

using ::testing::HasSubstr;
using Lines = Rig::Lines;

constexpr const char* kGroups = R"([{"name": "w", "minMember": 2, "minResource": {"cpu": "1"}}])";

TestPod Task(const std::string& name, const std::string& group, const std::string& groups = "",
             const std::string& node = "") {
  Annotations annotations = {{"yunikorn.apache.org/app-id", "job"}, {"yunikorn.apache.org/task-group-name", group}};
  if (!groups.empty()) annotations["yunikorn.apache.org/task-groups"] = groups;
  return Annotated(name, annotations, node);
}

class TaskGroupDialectTest : public ::testing::Test, protected GangRig {
 protected:
  TaskGroupDialectTest() { Start(); }
};

TEST(TaskGroupsTest, ReadsShapesWithKeysInAnyCase) {
  const auto groups = ReadTaskGroups(R"([{"NAME": "w", "minmember": 3, "MinResource": {"vcore": "500m", "memory": 1024},
      "labels": {"app": "w"}, "NodeSelector": {"disk": "ssd"}, "tolerations": [{"key": "spot", "operator": "Exists"}],
      "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
          [{"topologyKey": "host", "labelSelector": {"matchLabels": {"app": "w"}}}]}},
      "topologySpreadConstraints": [{"topologyKey": "zone", "maxSkew": 2}]}])");
  ASSERT_TRUE(groups.ok()) << groups.status();
  const GroupSpec& group = groups->front();
  EXPECT_EQ(group.min, 3);
  EXPECT_EQ(*group.labels, (Labels{{"app", "w"}}));
  EXPECT_EQ(group.shape->request, (Resources{{"cpu", 500}, {"memory", 1024}, {"pods", 1}}));
  const Constraints& rules = group.shape->constraints;
  EXPECT_EQ(rules.node_selector, (Labels{{"disk", "ssd"}}));
  EXPECT_EQ(rules.tolerations.at(0).key, "spot");
  EXPECT_EQ(rules.anti_affinity.at(0).topology_key, "host");
  EXPECT_EQ(rules.spread.at(0).max_skew, 2);
}

TEST(TaskGroupsTest, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"[{", "task-groups is not valid JSON"},
      {"[]", "task-groups must be a list of 1 to 256 objects"},
      {"{'name': 'w'}", "task-groups must be a list"},
      {"[{'minMember': 1, 'minResource': {}}]", "in group 1 of yunikorn.apache.org/task-groups, name is missing"},
      {"[{'name': 'w', 'minResource': {}}]", "minMember must be"},
      {"[{'name': 'w', 'minMember': -1, 'minResource': {}}]", "minMember must be"},
      {"[{'name': 'w', 'minMember': '2', 'minResource': {}}]", "minMember must be"},
      {"[{'name': 'w', 'minMember': 10001, 'minResource': {}}]", "minMember asks for 10001 members"},
      {"[{'name': 'w', 'minMember': 1}]", "minResource is missing"},
      {"[{'name': 'w', 'minMember': 1, 'minResource': 4}]", "minResource must be a map"},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {'cpu': '-1'}}]", "minResource of \"cpu\""},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {'memory': '9Ei'}}]", "minResource of \"memory\""},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {'pods': 1}}]", "must not name pods"},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {'cpu': 1, 'vcore': 1}}]", "both cpu and vcore"},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {}, 'nodeSelector': {'gpu': true}}]", "nodeSelector must be"},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {}, 'tolerations': {}}]", "tolerations must be"},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {}, 'labels': []}]", "labels must be"},
      {"[{'name': 'w', 'minMember': 1, 'minResource': {}}, {'name': 'w', 'minMember': 1, 'minResource': {}}]",
       "in group 2 of yunikorn.apache.org/task-groups, name \"w\" is taken"},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_THAT(std::string(ReadTaskGroups(absl::StrReplaceAll(text, {{"'", "\""}})).status().message()),
                HasSubstr(want))
        << text;
  }
}

TEST(TaskGroupsTest, PolicyParametersHaveYuniKornsDefaults) {
  const struct {
    const char* text;
    bool hard;
    int seconds;
  } cases[] = {
      {"", false, 900},
      {"gangSchedulingStyle=Hard  placeholderTimeoutInSeconds=90", true, 90},
      {"placeholderTimeoutInSeconds=0 gangSchedulingStyle=hard", false, 900},
      {"placeholderTimeoutInSeconds=1m", false, 900},
      {"placeholderTimeoutInSeconds=9223372036854775807", false, 365 * 24 * 3600},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.text);
    GangSpec spec;
    ApplyPolicyParameters(c.text, spec);
    EXPECT_EQ(spec.fails_on_timeout, c.hard);
    EXPECT_EQ(spec.wait_timeout, absl::Seconds(c.seconds));
    EXPECT_EQ(spec.claim_timeout, spec.wait_timeout);
  }
}

TEST_F(TaskGroupDialectTest, MembersWaitForThePodThatDefinesTheGroups) {
  Show(Task("worker", "w"));
  EXPECT_THAT(Obstacle("WORKER"), HasSubstr("no pod of its application has yunikorn.apache.org/task-groups"));
  Show(Task("launcher", "", kGroups));
  const v1::Gang gang = Declared();
  EXPECT_EQ(gang.id(), "ns/TaskGroups/job");
  ASSERT_EQ(gang.groups_size(), 2);
  EXPECT_EQ(gang.groups(0).resources().at("cpu"), "1");
  EXPECT_EQ(gang.groups(1).min(), 0);
}

TEST_F(TaskGroupDialectTest, DefinitionsMayDifferInSpacingOnly) {
  Show(Task("a", "w", kGroups));
  Show(Task("b", "w", absl::StrReplaceAll(kGroups, {{" ", "\n"}})));
  EXPECT_EQ(Obstacle("A"), "");
  Show(Task("c", "w", absl::StrReplaceAll(kGroups, {{"2", "3"}})));
  EXPECT_THAT(Obstacle("A"), HasSubstr("disagree on yunikorn.apache.org/task-groups"));
}

TEST_F(TaskGroupDialectTest, AnUnknownGroupHoldsTheJobBack) {
  Show(Task("a", "typo", kGroups));
  EXPECT_THAT(Obstacle("A"), HasSubstr("task-group-name is \"typo\", which is not among the task groups"));
}

TEST_F(TaskGroupDialectTest, HoldsNoRoomOnceTheDefiningPodHasEnded) {
  Show(Task("launcher", "w", kGroups, "n1"));
  Show(Task("worker", "w", "", "n1"));
  Delete("LAUNCHER");
  EXPECT_EQ(Declared().groups(0).min(), 0);
}

TEST_F(TaskGroupDialectTest, TheSettingTurnsTaskGroupsOff) {
  Show(Task("a", "w", kGroups));
  Heard();
  Told();
  shim().cache().SetConfigMap({.name = "yunikorn-configs", .data = {{"service.disableGangScheduling", "true"}}});
  EXPECT_EQ(Told(), (Lines{"ask A cpu=1", "remove gang ns/TaskGroups/job"}));
  EXPECT_EQ(Heard().asks(0).gang(), "");
}

}  // namespace
}  // namespace berth::k8shim
