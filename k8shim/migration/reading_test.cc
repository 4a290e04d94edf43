#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "k8shim/migration/names.h"
#include "k8shim/migration/pod_caller.h"
#include "k8shim/migration/record.h"
#include "k8shim/migration/secrets.h"
#include "k8shim/migration/workloads.h"
#include "k8shim/translate/mobility.h"
#include "k8shim/translate/read.h"

namespace berth::k8shim::migration {
namespace {

using ::testing::HasSubstr;
using ::testing::MatchesRegex;

Pod ReadBound(const std::string& metadata, const std::string& spec = R"("nodeSelector": {"disk": "ssd"})") {
  const JsonDocument pod(absl::StrCat(R"({"metadata": {"namespace": "ns", "name": "p", "uid": "P", )", metadata,
                                      R"(}, "spec": {"schedulerName": "berth", "nodeName": "n1", )", spec, "}}"));
  return ReadPod(pod.root(), {"berth"}).value();
}

std::string OwnedBy(const char* version, const char* kind, const char* labels = "") {
  return absl::StrCat(R"("labels": {)", labels,
                      R"(}, "ownerReferences": [{"controller": true, "uid": "O", "apiVersion": ")", version,
                      R"(", "kind": ")", kind, R"("}])");
}

std::string OfEnsemble(const char* id) {
  return absl::StrCat(OwnedBy("example.com/v1", "Application"), R"(, "annotations": {"berth.dev/ensemble": ")", id,
                      R"(", "berth.dev/workload": "w"})");
}

TEST(MobilityTest, OnlyAPodThatWouldBeReplacedHasOneAndKeepsItsRules) {
  const struct {
    std::string metadata;
    std::optional<Mobility> want;
  } cases[] = {
      {R"("labels": {"berth.dev/movable": "true"})", std::nullopt},
      {OwnedBy("apps/v1", "ReplicaSet"), Mobility{.owner = "O"}},
      {OwnedBy("apps/v1", "StatefulSet", R"("berth.dev/movable": "true")"), Mobility{.owner = "O", .movable = true}},
      {OwnedBy("batch/v1", "Job"), Mobility{.owner = "O", .of_job = true}},
      {OwnedBy("apps/v1", "ReplicaSet", R"("berth.dev/movable": "false")"), std::nullopt},
      {OwnedBy("apps/v1", "ReplicaSet", R"("berth.dev/migration": "never")"), std::nullopt},
      {OwnedBy("apps/v1", "ReplicaSet", R"("berth.dev/gang": "g")"), std::nullopt},
      {OwnedBy("apps/v1", "DaemonSet", R"("berth.dev/movable": "true")"), std::nullopt},
      {OwnedBy("example.com/v1", "Job", R"("berth.dev/movable": "true")"), std::nullopt},
      {OfEnsemble("ns/e"), Mobility{.ensemble = "ns/e", .workload = "w", .owner = "O"}},
      {OfEnsemble("other/e"), std::nullopt},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.metadata);
    const Pod pod = ReadBound(c.metadata);
    EXPECT_EQ(pod.mobility == nullptr ? std::nullopt : std::optional(*pod.mobility), c.want);
    if (pod.gang_annotations == nullptr) {
      EXPECT_EQ(pod.shape->constraints.node_selector.size(), c.want ? 1 : 0);
    }
  }
}

TEST(MobilityTest, APodWhoseRulesTheCoreWouldRejectIsKeptWithoutOne) {
  std::string tolerations = "{}";
  for (size_t i = 0; i < kMaxLabels; ++i) tolerations += ", {}";
  const Pod pod = ReadBound(OwnedBy("apps/v1", "ReplicaSet"), absl::StrCat(R"("tolerations": [)", tolerations, "]"));
  EXPECT_EQ(pod.mobility, nullptr);
  EXPECT_TRUE(pod.shape->constraints.tolerations.empty());
}

TEST(MobilityTest, AJobToleratesEvictionIfNoEarlierRuleCouldCountIt) {
  const std::string ignore =
      R"({"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]})";
  const std::pair<std::string, bool> cases[] = {
      {"", false},
      {ignore, true},
      {R"({"action": "Ignore", "onExitCodes": {}}, )" + ignore, true},
      {R"({"action": "FailJob", "onExitCodes": {}}, )" + ignore, false},
      {R"({"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "False"}]})", false},
  };
  for (const auto& [rules, want] : cases) {
    const JsonDocument job(absl::StrCat(R"({"spec": {"podFailurePolicy": {"rules": [)", rules, "]}}}"));
    EXPECT_EQ(ToleratesEviction(job.root()), want) << rules;
  }
}

TEST(MobilityTest, TheDefaultQualityFollowsFromTheClaims) {
  const auto read = [](const char* labels, const char* spec) {
    return ReadQuality(JsonDocument(labels).root(), JsonDocument(spec).root());
  };
  const char* claim = R"({"volumes": [{"persistentVolumeClaim": {}}]})";
  EXPECT_EQ(read("{}", "{}"), Quality::kStateless);
  EXPECT_EQ(read("{}", claim), Quality::kStateful);
  EXPECT_EQ(read(R"({"berth.dev/migration": "live"})", claim), Quality::kLive);
  EXPECT_EQ(read(R"({"berth.dev/migration": "Live"})", claim), std::nullopt);
}

TEST(RecordTest, AStatusSurvivesBeingStored) {
  const Status status{.phase = Phase::kReplacing,
                      .phase_time = absl::FromUnixMicros(1'000'001),
                      .message = "\"quoted\"\n",
                      .id = "m1",
                      .method = Method::kEviction,
                      .reason = "Rules",
                      .explanation = "Because.",
                      .from = "n1",
                      .to = "n2",
                      .source = {"a", "A"},
                      .target = {"b", "B"},
                      .committed = true,
                      .pause_time = absl::FromUnixSeconds(2),
                      .pause = absl::Milliseconds(3),
                      .mobility = {"ns/e", "w", "r", "O", true},
                      .application = "ns/app",
                      .request = {{"cpu", 1500}, {"memory", int64_t{1} << 40}},
                      .bystanders = {"C"}};
  const auto read_in = [&](const char* space) {
    const JsonDocument object(absl::StrCat(R"({"metadata": {"name": "m", "uid": "M", "namespace": ")", space,
                                           R"("}, "status": )", StatusJson(status), "}"));
    return ReadRecord(object.root()).value().status;
  };
  EXPECT_EQ(read_in("ns"), status);
  // It cannot name what is in another namespace.
  EXPECT_EQ(read_in("n").mobility.ensemble, "");
  EXPECT_EQ(read_in("n").application, "");
  EXPECT_FALSE(ReadRecord(JsonDocument(R"({"metadata": {"name": "m", "uid": "M"}, "status": {"phase": "X"}})").root()));
  EXPECT_TRUE(Record{.version = "10"}.IsNewerThan({.version = "9"}));
}

TEST(WorkloadsTest, ATemplateCannotOverrideTheHandoversMarks) {
  const Blueprint blueprint{.name = "w",
                            .quality = Quality::kLive,
                            .labels = {{"berth.dev/role", "active"}},
                            .owner_reference = "{}",
                            .spec = R"({"hostname": "a\"b", "containers": [{"env": [
                                {"name": "BERTH_HANDOVER_ROLE", "value": "active"}, {"name": "X", "value": "1"}]}]})"};
  const JsonDocument pod(PodManifest(blueprint, {.name = "w-2", .migration_uid = "M", .standby = true}));
  EXPECT_EQ(pod.root()["metadata"]["labels"].Literal(), R"({"berth.dev/role":"standby"})");
  EXPECT_EQ(pod.root()["spec"]["hostname"].Text(), "a\"b");
  const auto variables = pod.root()["spec"]["containers"].Items().at(0)["env"].Items();
  ASSERT_EQ(variables.size(), 4);
  EXPECT_EQ(variables.front().Literal(), R"({"name":"BERTH_HANDOVER_ROLE","value":"standby"})");
  EXPECT_EQ(variables.back()["name"].Text(), "X");
}

TEST(WorkloadsTest, LiveNeedsAPortAndClaimsThatTwoPodsCanMount) {
  Storage storage([](const Topic& /*topic*/) {});
  EXPECT_THAT(FindLiveObjection(ReadBound(OfEnsemble("ns/e")), storage), HasSubstr("berth-handover"));
  const Pod pod = ReadBound(OfEnsemble("ns/e"), R"("volumes": [{"persistentVolumeClaim": {"claimName": "c"}}],
      "containers": [{"ports": [{"name": "berth-handover", "containerPort": 80}]}])");
  storage.claims.Set({.id = "ns/c", .wants = {.access_modes = kReadWriteOnce}});
  EXPECT_THAT(FindLiveObjection(pod, storage), HasSubstr("cannot both mount claim c"));
  storage.claims.Set({.id = "ns/c", .wants = {.access_modes = kReadWriteMany}});
  EXPECT_EQ(FindLiveObjection(pod, storage), "");
}

TEST(NamesTest, ASuffixAlwaysLeavesAValidName) {
  EXPECT_THAT(WithSuffix("web", "seed"), MatchesRegex("web-[a-z0-9]{5}"));
  EXPECT_THAT(WithSuffix(std::string(246, 'a') + ".bbbbbb", "seed"), MatchesRegex("a{246}-[a-z0-9]{5}"));
}

TEST(HandoverTest, OnlyAddressesAndTokensGoIntoACall) {
  for (const char* address : {"10.1.2.3", "127.0.0.2", "fd00::1"}) EXPECT_TRUE(IsPodAddress(address)) << address;
  for (const char* text : {"", "0.0.0.0", "169.254.0.1", "fe80::1", "::ffff:10.0.0.1", "example.com", "10.0.0.1/x"}) {
    EXPECT_FALSE(IsPodAddress(text)) << text;
  }
  const auto read = [](const char* owner, const char* value) {
    const JsonDocument secret(absl::StrCat(R"({"metadata": {"ownerReferences": [{"kind": ")", owner,
                                           R"("}]}, "data": {"secret": ")", value, R"("}})"));
    return ReadSecret(secret.root());
  };
  EXPECT_EQ(read("Application", "YWI="), "ab");
  EXPECT_EQ(read("Application", "YQpi"), "");
  EXPECT_EQ(read("Certificate", "YWI="), "");
}

}  // namespace
}  // namespace berth::k8shim::migration
