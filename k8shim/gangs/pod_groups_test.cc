#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8shim/gangs/gang_rig.h"

namespace berth::k8shim {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = Rig::Lines;

TestPod Task(const std::string& name, const std::string& task = "", const std::string& node = "") {
  return Annotated(
      name,
      {{"scheduling.k8s.io/group-name", "g"}, {"volcano.sh/task-spec", task}, {"berth.dev/bound-gang-start", "7"}},
      node);
}

TestPod Labelled(const std::string& name, const std::string& node = "", const std::string& phase = "Pending") {
  TestPod pod = Annotated(name, {{"berth.dev/bound-gang-start", "7"}}, node,
                          R"("labels": {"scheduling.x-k8s.io/pod-group": "g"})");
  pod.status = R"("phase": ")" + phase + "\"";
  return pod;
}

class PodGroupsTest : public ::testing::Test, protected GangRig {
 protected:
  PodGroupsTest() { Start(); }

  void ShowGroup(const char* kind, const std::string& spec, const std::string& status = "") {
    ShowIn(kind, absl::StrCat("{'metadata': {'namespace': 'ns', 'name': 'g'}, 'spec': {", spec, "}, 'status': {",
                              status, "}}"));
    Watch(kFinished).listed(0, "");
  }

  // Waits for the write, accepts it and returns its body.
  std::string Reported(const std::string& phase) {
    Advance(absl::Seconds(1));
    std::string body = Request("report " + phase).body;
    Answer("report " + phase, Answered(200));
    return body;
  }

  std::map<std::string, uint32_t> Minimums() {
    std::map<std::string, uint32_t> minimums;
    const v1::Gang gang = Declared();
    for (const v1::GangGroup& group : gang.groups()) minimums[group.name()] = group.min();
    return minimums;
  }
};

TEST_F(PodGroupsTest, PodsWaitForTheirPodGroup) {
  Show(Labelled("a"));
  EXPECT_THAT(Obstacle("A"), HasSubstr(R"(the PodGroup "g" that scheduling.x-k8s.io/pod-group names does not exist.)"));
  Watch(kPlugins).listed(403, "Forbidden");
  EXPECT_THAT(Obstacle("A"), HasSubstr("may not list PodGroups"));
  EXPECT_THAT(Told(), IsEmpty());
  ShowGroup(kPlugins, "'minMember': 2");
  EXPECT_EQ(Told(), (Lines{"gang ns/PodGroup/g", "ask A cpu=1"}));
  Watch(kPlugins).remove("ns/g");
  EXPECT_EQ(Told(), (Lines{"release A", "remove gang ns/PodGroup/g"}));
}

TEST_F(PodGroupsTest, ReadsTheQueueAndTheResourcesAmongQuotaKeys) {
  ShowGroup(kVolcano,
            "'queue': 'etl', 'minResources': {'cpu': 5, 'requests.cpu': '5', 'limits.cpu': '9', 'count/pods': 3, "
            "'pods': 3, 'requests.example.com/gpu': 1}");
  Show(Task("a"));
  const v1::Update update = Heard();
  EXPECT_EQ(update.applications(0).queue(), "etl");
  const auto& resources = update.gangs(0).min_resources();
  EXPECT_EQ((std::map<std::string, std::string>(resources.begin(), resources.end())),
            (std::map<std::string, std::string>{{"cpu", "5"}, {"example.com/gpu", "1"}}));
  EXPECT_EQ(update.gangs(0).groups(0).min(), 1);
}

TEST_F(PodGroupsTest, PodsOfAnyTaskMakeUpTheRestOfMinMember) {
  using Want = std::map<std::string, uint32_t>;
  Show(Task("ps", "ps"));
  Show(Task("w1", "worker"));
  ShowGroup(kVolcano, "'minMember': 3, 'minTaskMember': {'ps': 1, 'worker': 1}");
  EXPECT_EQ(Minimums(), (Want{{"ps", 1}, {"worker", 1}, {"", 1}}));
  Show(Task("w2", "worker"));
  EXPECT_EQ(Heard().asks(0).gang_group(), "worker");
  EXPECT_EQ(Minimums(), (Want{{"ps", 1}, {"worker", 2}, {"", 0}}));
  ShowGroup(kVolcano, "'minMember': 2, 'minTaskMember': {'ps': 1, 'worker': 4}");
  EXPECT_EQ(Minimums(), (Want{{"", 2}}));
}

TEST_F(PodGroupsTest, NamesTheFieldThatIsWrong) {
  Show(Task("a"));
  const std::pair<const char*, const char*> cases[] = {
      {"'minMember': 10001", "spec.minMember asks for 10001 members"},
      {"'minMember': -1", "spec.minMember must not be negative"},
      {"'minTaskMember': {'w': -1}", "spec.minTaskMember of \"w\" must not be negative"},
      {"'minResources': {'cpu': 'lots'}", "spec.minResources of \"cpu\""},
      {"'networkTopology': {'mode': 'hard'}", "spec.networkTopology is not supported"},
      {"'subGroupPolicy': [{}]", "spec.subGroupPolicy is not supported"},
  };
  for (const auto& [spec, want] : cases) {
    ShowGroup(kVolcano, spec);
    EXPECT_THAT(Obstacle("A"), HasSubstr(want));
  }
  EXPECT_THAT(Told(), IsEmpty());
}

TEST_F(PodGroupsTest, GathersChangesIntoOneStatusWrite) {
  ShowGroup(kPlugins, "'minMember': 2");
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty());
  for (const char* name : {"a", "b"}) {
    Show(Labelled(name, "n1"));
    Show(Labelled(name, "n1", "Running"));
  }
  EXPECT_THAT(Reported("Running"), HasSubstr(R"("running":2)"));
  ShowGroup(kPlugins, "'minMember': 2", "'phase': 'Running', 'running': 2");
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty());

  for (const char* name : {"a", "b"}) Finish(Labelled(name, "n1"));
  EXPECT_THAT(Reported("Finished"), HasSubstr(R"("running":0,"succeeded":2)"));
  ShowGroup(kPlugins, "'minMember': 2", "'phase': 'Finished', 'succeeded': 2");
  Watch(kFinished).remove("ns/a");
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(PodGroupsTest, LetsAVolcanoGroupOutOfPendingAndSaysWhyItWaits) {
  ShowGroup(kVolcano, "'minMember': 1", "'phase': 'Pending'");
  Reported("Inqueue");
  Show(Task("a"));
  Decide("gangs {id: 'ns/VolcanoPodGroup/g' needs_nodes: true message: 'No room.'}");
  EXPECT_THAT(Reported("Inqueue"), HasSubstr(R"("reason":"NotEnoughResources","message":"No room.")"));
}

TEST_F(PodGroupsTest, LeavesTheGroupOfAnotherSchedulerAlone) {
  ShowGroup(kVolcano, "'minMember': 1", "'phase': 'Running', 'running': 1");
  Advance(absl::Minutes(1));
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(PodGroupsTest, WritesThroughTheObjectIfTheCrdHasNoStatusSubresource) {
  ShowGroup(kVolcano, "");
  Advance(absl::Seconds(1));
  Answer("report Inqueue", Answered(404));
  Advance(absl::Seconds(1));
  ASSERT_THAT(Requests(), Contains("report Inqueue"));
  EXPECT_THAT(Request("report Inqueue").path, ::testing::EndsWith("/podgroups/g"));
}

}  // namespace
}  // namespace berth::k8shim
