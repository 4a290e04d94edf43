#include "k8shim/volumes/needs.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "k8shim/translate/matching.h"
#include "k8shim/volumes/volume_rig.h"

namespace berth::k8shim {
namespace {

using ::testing::HasSubstr;

class NeedsTest : public VolumeRig {
 protected:
  // The nodes that the core is told will do, or the obstacle. Those must be the nodes for which there is a plan.
  std::string Where(const std::vector<std::string>& claims) {
    Show(User("p", claims));
    const Cache& cache = shim().cache();
    const Pod& pod = *cache.FindPod("P");
    Topics topics;
    const Needs needs = FindNeeds(storage(), cache, pod, topics);
    if (!needs.obstacle.empty()) return needs.obstacle;
    std::vector<std::string> names;
    for (const auto& entry : cache.nodes()) {
      const Node& node = entry.second;
      const bool suits = std::ranges::all_of(
          needs.requirements, [&](const NodeRequirement& it) { return Selects({.node_affinity = it.terms}, node); });
      EXPECT_EQ(suits, PlanVolumes(storage(), pod, node).objection.empty()) << node.name;
      if (suits) names.push_back(node.name);
    }
    std::ranges::sort(names);
    return absl::StrJoin(names, " ");
  }

  void ShowCapacity(const std::string& name, const std::string& members) {
    Put(storage().capacities, ReadStorageCapacity,
        "{'metadata': {'name': '" + name + "'}, 'storageClassName': 'csi', " + members + "}");
  }
};

TEST_F(NeedsTest, AClaimThatNoNodeCanHelpIsNamedWithItsCause) {
  EXPECT_EQ(Where({"c"}), "claim ns/c does not exist");
  ShowClass("now", "'volumeBindingMode': 'Immediate'");
  const std::pair<Parts, const char*> cases[] = {
      {{.metadata = "'deletionTimestamp': '2030-01-01T00:00:00Z'"}, "is being deleted"},
      {{.status = "'phase': 'Lost'"}, "has lost its volume"},
      {{"'storageClassName': 'now'"}, "is not bound yet"},
      {{"'volumeName': 'v'"}, "is not bound yet"},
      {{.metadata = "'annotations': {'volume.beta.kubernetes.io/storage-class': 'old'}"}, "class old does not exist"},
      {{"'selector': {'matchLabels': {'a': '?'}}"}, "selector that cannot be read"},
  };
  for (const auto& [parts, want] : cases) {
    ShowClaim("c", "csi", parts);
    EXPECT_THAT(Where({"c"}), HasSubstr(want));
  }
  ShowBoundClaim("c", "v");
  EXPECT_THAT(Where({"c"}), HasSubstr("volume v, which does not exist"));
}

TEST_F(NeedsTest, ABoundVolumeKeepsThePodToItsAffinityAndZones) {
  ShowNode(TestNode("unlabelled", 8));
  ShowBoundClaim("c", "v");
  const std::pair<Parts, const char*> cases[] = {
      {{}, "n1 n2 n3 unlabelled"},
      {{On("n2")}, "n2"},
      {{"'nodeAffinity': {'required': {'nodeSelectorTerms': [{}]}}"}, ""},
      {{"'nodeAffinity': {'required': {'nodeSelectorTerms': [{'matchFields': "
        "[{'key': 'metadata.name', 'operator': 'In', 'values': ['n1']}]}]}}"},
       "n1 n2 n3 unlabelled"},
      {{.metadata = "'labels': {'topology.kubernetes.io/zone': 'b__c'}"}, "n3 unlabelled"},
      {{.metadata = "'labels': {'failure-domain.beta.kubernetes.io/zone': 'a'}"}, "n1 n2 unlabelled"},
      {{.metadata = "'labels': {'topology.kubernetes.io/region': 'r'}"}, "unlabelled"},
      {{On("n1"), "'labels': {'topology.kubernetes.io/zone': 'b'}"}, ""},
  };
  for (const auto& [parts, want] : cases) {
    ShowVolume("v", parts);
    EXPECT_EQ(Where({"c"}), want) << parts.spec << parts.metadata;
  }
}

TEST_F(NeedsTest, AnInTreeVolumeUsesItsDriversZoneOnMigratedNodes) {
  ShowBoundClaim("c", "v");
  ShowVolume("v", {"'gcePersistentDisk': {'pdName': 'd'}, " + Affinity("topology.kubernetes.io/zone", "a")});
  EXPECT_EQ(Where({"c"}), "n1 n2");
  ShowNode({.name = "n3", .labels = {{"topology.gke.io/zone", "a"}}});
  const auto migrate = [&](const std::string& node) {
    Put(storage().csi_nodes, ReadCsiNode,
        "{'metadata': {'name': '" + node +
            "', 'annotations': {'storage.alpha.kubernetes.io/migrated-plugins': 'x,kubernetes.io/gce-pd'}}}");
  };
  migrate("n2");
  migrate("n3");
  EXPECT_EQ(Where({"c"}), "n1 n3");
  migrate("n1");
  EXPECT_EQ(Where({"c"}), "n3");
}

TEST_F(NeedsTest, AStaticVolumeMustSuitItsClaim) {
  ShowClaim("c", "local", {"'selector': {'matchExpressions': [{'key': 'slow', 'operator': 'DoesNotExist'}]}"});
  ShowVolume("other", {On("n2")});
  const std::pair<Parts, const char*> cases[] = {
      {{}, "n1 n2 n3"},
      {{On("n1")}, "n1 n2"},
      {{"'capacity': {'storage': '1Gi'}"}, "n2"},
      {{"'storageClassName': 'csi'"}, "n2"},
      {{"'volumeMode': 'Block'"}, "n2"},
      {{"'accessModes': ['ReadOnlyMany']"}, "n2"},
      {{"'volumeAttributesClassName': 'gold'"}, "n2"},
      {{.metadata = "'labels': {'slow': ''}"}, "n2"},
      {{.metadata = "'deletionTimestamp': '2030-01-01T00:00:00Z'"}, "n2"},
      {{.status = "'phase': 'Released'"}, "n2"},
      {{For("another")}, "n2"},
      {{For("c", "of an earlier claim")}, "n2"},
      {{On("n1") + "," + For("c", ""), "'labels': {'slow': ''}"}, "n1"},
  };
  for (const auto& [parts, want] : cases) {
    ShowVolume("v", parts);
    EXPECT_EQ(Where({"c"}), want) << parts.spec << parts.metadata << parts.status;
  }
}

TEST_F(NeedsTest, ClaimsNeverShareAVolumeAndTheSmallestChoosesFirst) {
  ShowClaim("large", "local", {"'resources': {'requests': {'storage': '5Gi'}}"});
  ShowClaim("small", "local");
  ShowVolume("a", {On("n1") + ", 'capacity': {'storage': '9Gi'}"});
  ShowVolume("b", {On("n2") + ", 'capacity': {'storage': '9Gi'}"});
  EXPECT_EQ(Where({"large", "small"}), "");
  ShowVolume("c", {Affinity("topology.kubernetes.io/zone", "a")});
  EXPECT_EQ(Where({"large", "small"}), "n1 n2");
  const VolumePlan plan = PlanVolumes(storage(), *shim().cache().FindPod("P"), *shim().cache().FindNode("n2"));
  ASSERT_EQ(plan.choices.size(), 2);
  EXPECT_EQ(plan.choices[0].claim + plan.choices[0].volume, "ns/smallc");
  EXPECT_EQ(plan.choices[1].claim + plan.choices[1].volume, "ns/largeb");
}

TEST_F(NeedsTest, ProvisioningNeedsAnAllowedTopologyAndCapacity) {
  ShowClaim("c", "csi");
  EXPECT_EQ(Where({"c"}), "n1 n2 n3");
  ShowClass("csi",
            "'provisioner': 'csi.io', 'allowedTopologies': "
            "[{'matchLabelExpressions': [{'key': 'topology.kubernetes.io/zone', 'values': ['a']}]}]");
  EXPECT_EQ(Where({"c"}), "n1 n2");
  Put(storage().drivers, ReadCsiDriver, "{'metadata': {'name': 'csi.io'}, 'spec': {'storageCapacity': true}}");
  ShowCapacity("nowhere", "'capacity': '9Gi'");
  ShowCapacity("fragmented", "'capacity': '9Gi', 'maximumVolumeSize': '1Gi', 'nodeTopology': {}");
  EXPECT_EQ(Where({"c"}), "");
  ShowCapacity("n2", "'capacity': '2Gi', 'nodeTopology': {'matchLabels': {'kubernetes.io/hostname': 'n2'}}");
  ShowVolume("v", {On("n3") + ", 'storageClassName': 'csi'"});
  EXPECT_EQ(Where({"c"}), "n2 n3");
  ShowCapacity("all", "'capacity': '2Gi', 'nodeTopology': {}");
  ShowClaim("c", "csi", Selected("n1"));
  EXPECT_EQ(Where({"c"}), "n1");
}

TEST_F(NeedsTest, RequirementsAgreeWithPlansInRandomClusters) {
  ShowClass("csi",
            "'provisioner': 'csi.io', 'allowedTopologies': "
            "[{'matchLabelExpressions': [{'key': 'kubernetes.io/hostname', 'values': ['n1']}]}]");
  std::mt19937 random(1);
  const auto any = [&](const std::vector<std::string>& items) { return items[random() % items.size()]; };
  std::map<std::string, int> outcomes;
  for (int round = 0; round < 300; ++round) {
    for (const char* name : {"v1", "v2", "v3", "v4", "v5", "v6"}) {
      ShowVolume(name, {any({On("n1"), On("n2"), On("n3"), Affinity("topology.kubernetes.io/zone", "a"), "'nfs': {}"}) +
                        ", 'capacity': {'storage': " + any({"1", "2", "3"}) + "}, 'storageClassName': '" +
                        any({"local", "csi"}) + "'"});
    }
    for (const char* name : {"c1", "c2", "c3"}) {
      ShowClaim(name, any({"local", "csi"}), {"'resources': {'requests': {'storage': " + any({"1", "2"}) + "}}"});
    }
    ++outcomes[Where({"c1", "c2", "c3"})];
  }
  EXPECT_GE(outcomes.size(), 6);
}

TEST_F(NeedsTest, TokensFollowTheClaimAndAttachmentsCountOnTheirNode) {
  Show(User("p", {"c"}, "n1"));
  Start();
  const auto tokens = [&] { return Heard().shapes().at(0).constraints().ShortDebugString(); };
  ShowClaim("c", "csi", {"'accessModes': ['ReadWriteOncePod']"});
  EXPECT_EQ(tokens(), R"(tokens { name: "claim ns/c" use: EXCLUSIVE } )"
                      R"(tokens { name: "volume for claim ns/c" pool: "volumes of csi.io" })");
  ShowVolume("v", {"'csi': {'driver': 'csi.io', 'volumeHandle': 'h'}"});
  ShowBoundClaim("c", "v");
  const std::string attached = R"(tokens { name: "volume h" pool: "volumes of csi.io" })";
  EXPECT_EQ(tokens(), attached);

  Put(storage().csi_nodes, ReadCsiNode,
      "{'metadata': {'name': 'n2'}, 'spec': {'drivers': [{'name': 'free'}, {'name': 'csi.io', 'allocatable': {'count': "
      "2}}]}}");
  EXPECT_THAT(Heard().nodes().at(0).token_limits(), ::testing::ElementsAre(::testing::Pair("volumes of csi.io", 2)));
  Put(storage().attachments, ReadAttachment,
      "{'metadata': {'name': 'a'}, 'spec': {'nodeName': 'n2', 'source': {'persistentVolumeName': 'v'}}}");
  EXPECT_THAT(Heard().nodes().at(0).ShortDebugString(), HasSubstr(attached));
  storage().volumes.Replace({});
  Advance({});
  EXPECT_EQ(Heard().nodes().at(0).tokens_size(), 0);
}

TEST_F(NeedsTest, APodIsSentAgainOnlyWhenItsNeedsChange) {
  ShowClaim("c", "local");
  Relist({User("p", {"c"}), User("q", {"d"}), {"plain"}});
  Start();
  ShowVolume("too-small", {"'capacity': {'storage': '1'}"});
  ShowClaim("unused", "local");
  Advance(VolumeTracker::kGatherFor);
  EXPECT_EQ(Told(), Lines{});
  ShowVolume("v", {On("n1")});
  ShowVolume("w", {On("n2")});
  Advance(VolumeTracker::kGatherFor);
  EXPECT_EQ(Told(), Lines{"ask P cpu=1"});
  ShowBoundClaim("d", "too-small");
  EXPECT_EQ(Told(), Lines{"ask Q cpu=1"});
  Delete("P");
  storage().claims.Replace({});
  Advance({});
  EXPECT_EQ(Told(), (Lines{"release P", "release Q"}));
}

}  // namespace
}  // namespace berth::k8shim
