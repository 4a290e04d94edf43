#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/json_writer.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/namespaces.h"
#include "k8shim/translate/protocol.h"
#include "k8shim/translate/read.h"

namespace berth::k8shim {
namespace {

using ::testing::HasSubstr;

// Members of a pod's JSON objects, which come before the defaults and so override them. They are written with single
// quotes, and REQUIRED and PREFERRED for the long keys of affinity.
struct Parts {
  std::string spec;
  std::string status;
  std::string metadata;
};

std::string Expand(const std::string& text) {
  return absl::StrReplaceAll(text, {{"'", "\""},
                                    {"REQUIRED", "\"requiredDuringSchedulingIgnoredDuringExecution\""},
                                    {"PREFERRED", "\"preferredDuringSchedulingIgnoredDuringExecution\""}});
}

std::optional<Pod> TryRead(const Parts& parts) {
  const auto first = [](const std::string& members) { return members.empty() ? "" : members + ","; };
  const JsonDocument document(Expand(
      absl::StrCat("{'metadata': {", first(parts.metadata), "'namespace': 'ns', 'name': 'p', 'uid': 'U'}, 'spec': {",
                   first(parts.spec), "'schedulerName': 'berth'}, 'status': {", parts.status, "}}")));
  EXPECT_TRUE(document.root().present()) << "not JSON";
  return ReadPod(document.root(), {"berth", "yunikorn"});
}

Pod Read(const Parts& parts) { return TryRead(parts).value(); }

std::string Requests(const std::string& amounts) { return "'resources': {'requests': {" + amounts + "}}"; }
std::string Cpu(const std::string& cpu) { return "{'name': 'c', " + Requests("'cpu': '" + cpu + "'") + "}"; }
std::string Sidecar(const std::string& cpu) { return "{'restartPolicy': 'Always', " + Cpu(cpu).substr(1); }
std::string Containers(const std::string& main, const std::string& init = "") {
  return "'containers': [" + main + "], 'initContainers': [" + init + "]";
}
std::string Sized(const std::string& actual, const std::string& allocated) {
  return "[{'name': 'c', 'allocatedResources': {'cpu': '" + allocated + "'}, " + Requests("'cpu': '" + actual + "'") +
         "}]";
}
const std::string kBound = "'nodeName': 'n1'";

TEST(RequestTest, IsWhatTheKubeletCharges) {
  const std::string resize = ", 'conditions': [{'type': 'PodResizePending', 'reason': ";
  const std::string bound8 = kBound + "," + Containers(Cpu("8"));
  const struct {
    const char* name;
    Parts pod;
    const char* want;
  } cases[] = {
      {"nothing", {}, "pods=1"},
      {"zero", {Containers(Cpu("0"))}, "pods=1"},
      {"containers add up", {Containers(Cpu("1") + "," + Cpu("250m"))}, "cpu=1250 pods=1"},
      {"bare number", {Containers("{" + Requests("'cpu': 1.5") + "}")}, "cpu=1500 pods=1"},
      {"rounded once",
       {Containers("{" + Requests("'memory': '400m'") + "},{" + Requests("'memory': '400m'") + "}")},
       "memory=1 pods=1"},
      {"largest init", {Containers(Cpu("1"), Cpu("7") + "," + Cpu("3"))}, "cpu=7000 pods=1"},
      {"init per resource",
       {Containers(Cpu("2"), "{" + Requests("'cpu': '1', 'a.io/gpu': '2'") + "}")},
       "a.io/gpu=2 cpu=2000 pods=1"},
      {"sidecar adds", {Containers(Cpu("1"), Sidecar("2"))}, "cpu=3000 pods=1"},
      {"sidecar before init", {Containers(Cpu("1"), Sidecar("2") + "," + Cpu("5"))}, "cpu=7000 pods=1"},
      {"sidecar after init", {Containers(Cpu("1"), Cpu("5") + "," + Sidecar("2"))}, "cpu=5000 pods=1"},
      {"pod level replaces only what it may",
       {Requests("'cpu': '4', 'hugepages-2Mi': '2Mi', 'a.io/gpu': '9'") + "," +
        Containers("{" + Requests("'cpu': '1', 'memory': '5', 'a.io/gpu': '1'") + "}")},
       "a.io/gpu=1 cpu=4000 hugepages-2Mi=2097152 memory=5 pods=1"},
      {"overhead comes last", {Requests("'cpu': '4'") + ", 'overhead': {'cpu': '100m'}"}, "cpu=4100 pods=1"},
      {"growing", {bound8, "'containerStatuses': " + Sized("2", "2")}, "cpu=8000 pods=1"},
      {"shrinking", {bound8, "'containerStatuses': " + Sized("9", "8")}, "cpu=9000 pods=1"},
      {"allocated", {bound8, "'containerStatuses': " + Sized("2", "10")}, "cpu=10000 pods=1"},
      {"deferred", {bound8, "'containerStatuses': " + Sized("2", "2") + resize + "'Deferred'}]"}, "cpu=8000 pods=1"},
      {"infeasible",
       {bound8, "'containerStatuses': " + Sized("2", "3") + resize + "'Infeasible'}]"},
       "cpu=3000 pods=1"},
      {"infeasible without sizes",
       {bound8, "'containerStatuses': [{'name': 'c'}]" + resize + "'Infeasible'}]"},
       "cpu=8000 pods=1"},
      {"sidecar shrinking",
       {kBound + "," + Containers("", Sidecar("1")), "'initContainerStatuses': " + Sized("3", "1")},
       "cpu=3000 pods=1"},
      {"status of an unbound pod",
       {Containers(Cpu("1")), "'containerStatuses': " + Sized("9", "9")},
       "cpu=1000 pods=1"},
      {"bound and too large", {kBound + "," + Containers(Cpu("2E"))}, "cpu=9223372036854775807 pods=1"},
      {"bound and beyond parsing", {kBound + "," + Containers(Cpu("1e30"))}, "cpu=9223372036854775807 pods=1"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Pod pod = Read(c.pod);
    EXPECT_EQ(absl::StrJoin(pod.shape->request, " ", absl::PairFormatter("=")), c.want);
    EXPECT_EQ(pod.obstacle, nullptr);
  }
}

std::string Many(int count, const std::string& prefix) {
  std::string members = "'" + prefix + "': '1'";
  for (int i = 1; i < count; ++i) absl::StrAppend(&members, ", '", prefix, i, "': '1'");
  return members;
}

std::string Repeat(size_t count, const std::string& item) { return absl::StrJoin(std::vector(count, item), ","); }

TEST(ObstacleTest, NamesWhatKeepsAPodOutOfTheCore) {
  const std::string huge = "{" + Requests("'memory': '5Ei'") + "}";
  const struct {
    Parts pod;
    const char* reason;
    const char* want;
  } cases[] = {
      {{Containers(Cpu("2E"))}, "Rejected", "request for cpu"},
      {{Containers(huge + "," + huge)}, "Rejected", "request for memory"},
      {{Containers(Cpu("-1"))}, "Rejected", "negative"},
      {{Containers(Cpu("lots"))}, "Rejected", "lots"},
      {{Containers("{" + Requests(Many(64, "a.io/r")) + "}")}, "Rejected", "65 kinds of resource"},
      {{.metadata = "'annotations': {'berth.dev/application': '" + std::string(510, 'x') + "'}"}, "Rejected", "512"},
      {{"'affinity': {'podAffinity': {REQUIRED: [{'labelSelector': {'matchLabels': {'a': 'b c'}}}]}}"},
       "Rejected",
       "pod affinity cannot be read: the requirement on the label \"a\""},
      {{"'topologySpreadConstraints': [{'labelSelector': {'matchExpressions': [{'key': 'k', 'operator': 'In'}]}}]"},
       "Rejected",
       "topology spread cannot be read"},
      {{"'affinity': {'nodeAffinity': {PREFERRED: [{'preference': {'matchFields': [{'key': 'k'}]}}]}}"},
       "Rejected",
       "preferred node affinity"},
      {{Containers("{'ports': [" + Repeat(4097, "{'hostPort': 80}") + "]}")}, "Rejected", "4097 host ports"},
      {{"'volumes': [" + Repeat(4097, "{'iscsi': {}}") + "]"}, "Rejected", "4097 tokens"},
      {{"'resourceClaims': [{'name': 'gpu'}]"}, "Unsupported", "resource claim \"gpu\""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.want);
    const Pod pod = Read(c.pod);
    ASSERT_NE(pod.obstacle, nullptr);
    EXPECT_EQ(pod.obstacle->reason, c.reason);
    EXPECT_THAT(pod.obstacle->message, HasSubstr(c.want));
  }
}

TEST(ObstacleTest, SoftAndHarmlessRulesAreNone) {
  for (const std::string& spec : std::vector<std::string>{
           "'affinity': {'podAntiAffinity': {REQUIRED: [], 'preferredDuringSchedulingIgnoredDuringExecution': [{}]}}",
           "'topologySpreadConstraints': [{'whenUnsatisfiable': 'ScheduleAnyway'}]",
           Containers("{'ports': [{'containerPort': 80}]}", "{'ports': [{'hostPort': 80}]}"),
           "'volumes': [{'emptyDir': {}}, {'projected': {}}, {'csi': {}}, {'nfs': {}}, {'hostPath': {}}]",
           "'containers': 5, 'volumes': {'a': 1}, 'affinity': [], 'tolerations': null",
       }) {
    EXPECT_EQ(Read({spec}).obstacle, nullptr) << spec;
  }
}

TEST(PodTest, IsKeptOnlyIfItHoldsANodeOrIsOursToPlace) {
  const std::string terminating = "'deletionTimestamp': '2030-01-01T00:00:00Z'";
  EXPECT_TRUE(TryRead({"'schedulerName': 'yunikorn'"}));
  EXPECT_TRUE(TryRead({.spec = kBound, .metadata = terminating}));
  EXPECT_FALSE(TryRead({.metadata = terminating}));
  EXPECT_FALSE(TryRead({"'schedulerName': 'other'"}));
  EXPECT_FALSE(TryRead({"'schedulingGates': [{'name': 'g'}]"}));
  EXPECT_FALSE(TryRead({kBound, "'phase': 'Succeeded'"}));
  EXPECT_FALSE(TryRead({kBound, "'phase': 'Failed'"}));
  EXPECT_FALSE(TryRead({.metadata = "'uid': ''"}));
}

TEST(PodTest, FindsItsApplication) {
  const std::string label = "'labels': {'berth.dev/application': 'l'}";
  const std::string annotation = "'annotations': {'berth.dev/application': 'a'}";
  const std::string owner =
      "'ownerReferences': [{'kind': 'X', 'name': 'x'}, {'kind': 'Job', 'name': 'etl', 'controller': true}]";
  const auto recorded = [&](const std::string& id) {
    return label + ", 'annotations': {'berth.dev/bound-application': '" + id + "'}";
  };
  const struct {
    std::string spec, metadata, want;
  } cases[] = {
      {"", "", "ns/Pod/p"},
      {"", owner, "ns/Job/etl"},
      {"", owner + "," + annotation, "ns/a"},
      {"", annotation + "," + label, "ns/l"},
      {"", recorded("ns/r"), "ns/l"},
      {kBound, recorded("ns/r"), "ns/r"},
      {kBound, recorded("ns2/r"), "ns/l"},
      {kBound, recorded("ns/" + std::string(510, 'x')), "ns/l"},
      {kBound, "'annotations': {'berth.dev/application': '" + std::string(510, 'x') + "'}", "ns/Pod/p"},
      {kBound + ", 'schedulerName': 'other'", recorded("ns/r"), ""},
      {kBound, "'annotations': {'kubernetes.io/config.mirror': 'hash'}", ""},
  };
  for (const auto& c : cases) {
    const Pod pod = Read({c.spec, "", c.metadata});
    EXPECT_EQ(pod.membership == nullptr ? "" : pod.membership->application, c.want) << c.spec << c.metadata;
  }
}

// Gives each source in turn the chance to win, by leaving out those before it.
void ExpectPrecedence(const std::vector<std::pair<std::string, std::string>>& sources, std::string Membership::* field,
                      const std::string& prefix) {
  for (size_t first = 0; first < sources.size(); ++first) {
    std::map<std::string, std::string> members;
    for (size_t i = 0; i < sources.size(); ++i) {
      absl::StrAppend(&members[sources[i].first], "'", sources[i].second, "': '", i < first ? "" : absl::StrCat(i),
                      "',");
    }
    const Pod pod = Read({.metadata = absl::StrCat("'labels': {", members["label"], "'a': 'b'}, 'annotations': {",
                                                   members["annotation"], "'a': 'b'}")});
    EXPECT_EQ((*pod.membership).*field, absl::StrCat(prefix, first)) << sources[first].second;
  }
}

TEST(MembershipTest, TheFirstSourceThatIsNotEmptyWins) {
  ExpectPrecedence({{"label", "berth.dev/app-id"},
                    {"annotation", "berth.dev/app-id"},
                    {"label", "berth.dev/application"},
                    {"label", "yunikorn.apache.org/app-id"},
                    {"annotation", "yunikorn.apache.org/app-id"},
                    {"label", "applicationId"},
                    {"label", "spark-app-selector"}},
                   &Membership::application, "ns/");
  ExpectPrecedence({{"label", "berth.dev/queue"},
                    {"annotation", "berth.dev/queue"},
                    {"label", "yunikorn.apache.org/queue"},
                    {"annotation", "yunikorn.apache.org/queue"},
                    {"label", "queue"}},
                   &Membership::queue, "");
  EXPECT_EQ(Read({.metadata = "'labels': {'applicationId': 'ns-uniqueautogen'}"}).membership->application, "ns/ns-U");
}

TEST(MembershipTest, FindsTheUserAndGroups) {
  const auto info = [](const std::string& json) {
    return "'yunikorn.apache.org/user.info': '" + absl::StrReplaceAll(json, {{"'", "\\'"}}) + "'";
  };
  const std::string mira = info("{'user': 'mira', 'groups': ['ml', 'cn=a,dc=b']}");
  const std::pair<std::string, std::string> cases[] = {
      {"", ":"},
      {mira, "mira:ml|cn=a,dc=b"},
      {info("{'User': 'mira', 'groups': null}"), "mira:"},
      {mira + ", 'berth.dev/user': 'ravi'", "ravi:"},
      {mira + ", 'berth.dev/groups': ' a, b,,'", "mira:a|b"},
      {info("{'groups': ['ml']}"), ": ignored"},
      {info("{'user': 'mira', 'groups': 'ml'}"), ": ignored"},
      {info("{'user': 'mira', 'groups': [1]}"), ": ignored"},
      {info("mira"), ": ignored"},
  };
  for (const auto& [annotations, want] : cases) {
    const Membership got = *Read({.metadata = "'annotations': {" + annotations + "}"}).membership;
    EXPECT_EQ(absl::StrCat(got.user, ":", absl::StrJoin(got.groups, "|"), got.warning.empty() ? "" : " ignored"), want)
        << annotations;
  }
}

TEST(MembershipTest, FallsBackOnYuniKornsLabelForTheUser) {
  const std::string label = "'labels': {'yunikorn.apache.org/username': 'mira'}";
  EXPECT_EQ(Read({.metadata = label}).membership->user, "mira");
  EXPECT_EQ(Read({.metadata = label + ", 'annotations': {'berth.dev/user': 'ravi'}"}).membership->user, "ravi");
}

TEST(MembershipTest, AValueBeyondTheCoresLimitsStopsOnlyAWaitingPod) {
  for (const std::string key : {"queue", "user", "groups"}) {
    const std::string metadata = "'annotations': {'berth.dev/" + key + "': '" + std::string(5000, 'x') + "'}";
    EXPECT_THAT(Read({.metadata = metadata}).obstacle->message, HasSubstr(key.substr(0, 4)));
    EXPECT_EQ(*Read({.spec = kBound, .metadata = metadata}).membership, Membership{.application = "ns/Pod/p"});
  }
}

TEST(PodTest, IsPinnedOnlyAsADaemonSetsPodForOneNode) {
  const auto term = [](const std::string& op, const std::string& node) {
    return "{'matchFields': [{'key': 'metadata.name', 'operator': '" + op + "', 'values': ['" + node + "']}]}";
  };
  const struct {
    std::string kind, terms;
    bool want;
  } cases[] = {
      {"DaemonSet", term("In", "n1"), true},
      {"DaemonSet", term("In", "n1") + "," + term("In", "n1"), true},
      {"DaemonSet", term("In", "n1") + "," + term("In", "n2"), false},
      {"DaemonSet", term("NotIn", "n2"), false},
      {"DaemonSet", "", false},
      {"Job", term("In", "n1"), false},
  };
  for (const auto& c : cases) {
    const std::string affinity = "'affinity': {'nodeAffinity': {REQUIRED: {'nodeSelectorTerms': [" + c.terms + "]}}}";
    for (const std::string& spec : {affinity, kBound + "," + affinity}) {
      EXPECT_EQ(Read({spec, "", "'ownerReferences': [{'kind': '" + c.kind + "'}]"}).pinned, c.want) << c.kind << spec;
    }
  }
}

Namespace NamespaceWith(const std::map<std::string, std::string>& annotations) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("annotations").BeginObject();
  for (const auto& [key, value] : annotations) {
    json.Key(absl::StrReplaceAll(key, {{"Y/", "yunikorn.apache.org/"}})).String(Expand(value));
  }
  return ReadNamespace(JsonDocument(json.EndObject().EndObject().EndObject().Take()).root());
}

TEST(NamespaceTest, ReadsQuotas) {
  const std::pair<std::map<std::string, std::string>, QueueQuota> cases[] = {
      {{{"Y/namespace.quota", "{'cpu': '12', 'memory': '1.5Ki', 'a.io/gpu': '0'}"}, {"Y/namespace.max.cpu", "1"}},
       {.max = {{"cpu", 12000}, {"memory", 1536}, {"a.io/gpu", 0}}}},
      {{{"Y/namespace.max.cpu", "500m"}, {"Y/namespace.max.memory", "1k"}}, {.max = {{"cpu", 500}, {"memory", 1000}}}},
      {{{"berth.dev/quota", "{'vcore': 0.5}\r\n"}, {"Y/namespace.quota", "{'cpu': '9'}"}}, {.max = {{"cpu", 500}}}},
      {{{"Y/namespace.guaranteed", "{'cpu': '2'}"}, {"Y/namespace.maxApps", "3"}}, {{}, {{"cpu", 2000}}, 3}},
      {{{"berth.dev/guaranteed", "{'cpu': '1'}"}, {"berth.dev/max-apps", "4"}}, {{}, {{"cpu", 1000}}, 4}},
  };
  for (const auto& [annotations, want] : cases) {
    const Namespace space = NamespaceWith(annotations);
    EXPECT_EQ(space.hints->quota, want) << annotations.begin()->second;
    EXPECT_THAT(space.warnings, ::testing::IsEmpty());
  }
  EXPECT_EQ(NamespaceWith({{"note", "x"}}).hints, nullptr);
}

TEST(NamespaceTest, ABadAnnotationIsNamedAndStopsNoOther) {
  const struct {
    std::string key, value, cause;
  } cases[] = {
      {"berth.dev/quota", "{cpu: 1}", "JSON object"},
      {"berth.dev/quota", "['cpu']", "JSON object"},
      {"berth.dev/quota", "{'cpu': '1', 'memory': 'lots'}", "memory"},
      {"berth.dev/quota", "{'cpu': '-1'}", "-1"},
      {"berth.dev/quota", "{'cpu': '3E'}", "cpu"},
      {"berth.dev/quota", "{'cpu': '1', 'vcore': '2'}", "twice"},
      {"berth.dev/guaranteed", "{'cpu': '0'}", "zero"},
      {"berth.dev/max-apps", "-2", "-2"},
      {"yunikorn.apache.org/namespace.max.cpu", "few", "few"},
  };
  for (const auto& c : cases) {
    const Namespace space = NamespaceWith({{c.key, c.value}, {"Y/parentqueue", "root.teams"}});
    EXPECT_EQ(*space.hints, QueueHints{.parent_queue = "root.teams"}) << c.value;
    EXPECT_THAT(space.warnings, ::testing::ElementsAre(::testing::AllOf(HasSubstr(c.key), HasSubstr(c.cause))));
  }
}

TEST(BudgetTest, FollowsPolicyV1) {
  const auto read = [](const std::string& spec, int observed, int allowed) {
    const JsonDocument document(Expand(
        absl::StrCat("{'metadata': {'namespace': 'ns', 'name': 'b', 'generation': 2}, 'spec': {", spec,
                     "}, 'status': {'observedGeneration': ", observed, ", 'disruptionsAllowed': ", allowed, "}}")));
    const std::optional<Budget> budget = ReadBudget(document.root());
    return budget ? ToBudget(*budget).ShortDebugString() : "none";
  };
  EXPECT_EQ(read("", 2, 1), "none");
  EXPECT_EQ(read("'selector': {}", 2, 1), Expand("id: 'ns/b' namespace: 'ns' allowed: 1"));
  EXPECT_EQ(read("'selector': {}", 1, 1), Expand("id: 'ns/b' namespace: 'ns'"));
  EXPECT_EQ(read("'selector': {'matchLabels': {'a': 'b'}}", 2, -1),
            Expand("id: 'ns/b' namespace: 'ns' selector { key: 'a' values: 'b' }"));
}

TEST(ConstraintsTest, SelectNodesAsKubernetesDoes) {
  const Node node{.name = "n1", .labels = {{"cores", "8"}, {"zone", "a"}}};
  const auto affinity = [](const std::string& terms) {
    return "'affinity': {'nodeAffinity': {REQUIRED: {'nodeSelectorTerms': [" + terms + "]}}}";
  };
  const auto term = [](const std::string& key, const std::string& op, const std::string& values = "") {
    return absl::StrCat("{'", key == "metadata.name" ? "matchFields" : "matchExpressions", "': [{'key': '", key,
                        "', 'operator': '", op, "', 'values': [", values, "]}]}");
  };
  const std::pair<std::string, bool> cases[] = {
      {"'nodeSelector': {'zone': 'a', 'cores': '8'}", true},
      {"'nodeSelector': {'zone': 'b'}", false},
      {"'nodeSelector': {'disk': ''}", false},
      {"'nodeSelector': {'zone': 'b'}, " + affinity(term("zone", "Exists")), false},
      {"'affinity': {'nodeAffinity': {}}", true},
      {affinity(""), false},
      {affinity("{}"), false},
      {affinity(term("zone", "In", "'b', 'a'")), true},
      {affinity(term("zone", "NotIn", "'a'")), false},
      {affinity(term("disk", "NotIn", "'a'")), true},
      {affinity(term("disk", "NotIn")), false},
      {affinity(term("disk", "NotIn", "'not a value'")), false},
      {affinity(term("disk", "DoesNotExist")), true},
      {affinity(term("zone", "Exists", "'a'")), false},
      {affinity(term("cores", "Gt", "'7'")), true},
      {affinity(term("cores", "Gt", "'8'")), false},
      {affinity(term("cores", "Lt", "'9'")), true},
      {affinity(term("zone", "Lt", "'9'")), false},
      {affinity(term("cores", "Gt", "'few'")), false},
      {affinity(term("cores", "Gt", "'few'") + "," + term("zone", "Exists")), true},
      {affinity(term("zone", "Like", "'a'")), false},
      {affinity(term("metadata.name", "In", "'n1'")), true},
      {affinity(term("metadata.name", "NotIn", "'n1'")), false},
      {affinity(term("metadata.name", "In", "'n1', 'n2'")), false},
  };
  for (const auto& [spec, want] : cases) EXPECT_EQ(Selects(Read({spec}).shape->constraints, node), want) << spec;
}

TEST(ConstraintsTest, TolerateTaintsAndCordons) {
  const Taint taint{"spot", "yes", Effect::kNoExecute};
  const struct {
    std::string toleration;
    bool taint, cordon;
  } cases[] = {
      {"'operator': 'Exists'", true, true},
      {"'operator': 'Exists', 'effect': 'NoExecute'", true, false},
      {"'operator': 'Exists', 'effect': 'Unknown'", false, false},
      {"'key': 'spot', 'value': 'yes'", true, false},
      {"'key': 'spot', 'value': 'yes', 'operator': 'Gt'", false, false},
      {"'key': 'spot', 'operator': 'Equal'", false, false},
      {"'key': 'node.kubernetes.io/unschedulable', 'effect': 'NoSchedule'", false, true},
  };
  for (const auto& c : cases) {
    const Constraints constraints = Read({"'tolerations': [{" + c.toleration + "}]"}).shape->constraints;
    EXPECT_EQ(Tolerates(constraints.tolerations, taint), c.taint) << c.toleration;
    EXPECT_EQ(constraints.tolerates_cordon, c.cordon) << c.toleration;
  }
}

TEST(AntiAffinityTest, ReachesTheNamespacesThatItNames) {
  const Pod neighbour = Read({.metadata = "'labels': {'app': 'web'}"});
  const Pod stranger = Read({.metadata = "'namespace': 'far', 'labels': {'app': 'web'}"});
  const Labels red = {{"team", "red"}};
  const Labels none;
  const struct {
    std::string term;
    bool neighbour, stranger;
  } cases[] = {
      {"'labelSelector': {}", true, false},
      {"'labelSelector': {'matchLabels': {'app': 'db'}}", false, false},
      {"'labelSelector': {'matchExpressions': [{'key': 'app', 'operator': 'DoesNotExist'}]}", false, false},
      {"'labelSelector': {}, 'namespaces': ['far']", false, true},
      {"'labelSelector': {}, 'namespaceSelector': {}", true, true},
      {"'labelSelector': {}, 'namespaceSelector': {'matchLabels': {'team': 'red'}}", false, true},
      {"'labelSelector': {}, 'namespaceSelector': {'matchLabels': {'team': 'red'}}, 'namespaces': ['ns']", true, true},
  };
  const std::string prefix = kBound + ", 'affinity': {'podAntiAffinity': {REQUIRED: [{'topologyKey': 'zone', ";
  for (const auto& c : cases) {
    const PodTerm term = Read({prefix + c.term + "}]}}"}).shape->constraints.anti_affinity.at(0);
    EXPECT_EQ(Matches(term, neighbour, neighbour, &none), c.neighbour) << c.term;
    EXPECT_EQ(Matches(term, neighbour, stranger, &red), c.stranger) << c.term;
  }
  EXPECT_EQ(Read({prefix + "'namespaces': ['ns']}]}}"}).shape->constraints, Constraints());
}

std::string RulesOf(const Parts& parts) {
  return absl::StrReplaceAll(ToShape(*Read(parts).shape).constraints().ShortDebugString(), {{"\"", "'"}});
}

TEST(PodRulesTest, ReachTheCoreAsData) {
  const std::string term = "{'topologyKey': 'z', 'labelSelector': {}}";
  const std::string spread = "'topologySpreadConstraints': [{'topologyKey': 'z', 'maxSkew': 2, ";
  const std::pair<std::string, std::string> cases[] = {
      {"'affinity': {'podAffinity': {REQUIRED: [{'topologyKey': 'z'}]}}", "affinity { topology_key: 'z' }"},
      {"'affinity': {'podAntiAffinity': {REQUIRED: [{'topologyKey': 'z', 'labelSelector': {}, 'namespaces': ['x'], "
       "'namespaceSelector': {}, 'matchLabelKeys': ['app']}]}}",
       "anti_affinity { selector { } namespaces: 'x' namespace_selector { } topology_key: 'z' }"},
      {spread + "'labelSelector': {}, 'minDomains': 3, 'nodeAffinityPolicy': 'Ignore', 'nodeTaintsPolicy': 'Honor'}]",
       "spread { topology_key: 'z' max_skew: 2 min_domains: 3 ignores_node_selection: true honours_taints: true }"},
      {spread + "'labelSelector': {}, 'matchLabelKeys': ['app', 'absent', 'app']}]",
       "spread { selector { requirements { key: 'app' values: 'web' } } topology_key: 'z' max_skew: 2 }"},
      {spread + "'whenUnsatisfiable': 'ScheduleAnyway'}]", "preferences { spread { topology_key: 'z' max_skew: 2 } }"},
      {Containers("{'ports': [{'containerPort': 1}, {'hostPort': 80, 'hostIP': '0.0.0.0'}]}",
                  "{'ports': [{'hostPort': 81}]}, "
                  "{'restartPolicy': 'Always', 'ports': [{'hostPort': 82, 'protocol': 'UDP', 'hostIP': '::'}]}"),
       "ports { number: 80 protocol: 'TCP' } ports { number: 82 protocol: 'UDP' address: '::' }"},
      {"'affinity': {'podAffinity': {PREFERRED: [{'weight': 3, 'podAffinityTerm': " + term +
           "}]}, 'podAntiAffinity': {PREFERRED: [{'weight': 4, 'podAffinityTerm': " + term + "}]}}",
       "preferences { neighbours { weight: 3 term { selector { } topology_key: 'z' } } "
       "neighbours { weight: -4 term { selector { } topology_key: 'z' } } }"},
      {"'affinity': {'nodeAffinity': {PREFERRED: [{'weight': 1, 'preference': {}}, "
       "{'weight': 5, 'preference': {'matchExpressions': [{'key': 'ssd', 'operator': 'Exists'}]}}]}}",
       "preferences { nodes { weight: 5 term { labels { key: 'ssd' operator: EXISTS } } } }"},
  };
  for (const auto& [spec, want] : cases) {
    EXPECT_EQ(RulesOf({.spec = spec, .metadata = "'labels': {'app': 'web'}"}), want) << spec;
  }
}

TEST(PodVolumesTest, InlineDisksAreTokensWhetherThePodWaitsOrRuns) {
  const std::pair<std::string, std::string> cases[] = {
      {"'iscsi': {'iqn': 'q'}", "tokens { name: 'iSCSI target q' use: EXCLUSIVE_ON_NODE }"},
      {"'rbd': {'pool': 'p', 'image': 'i', 'monitors': ['a', 'b'], 'readOnly': true}",
       "tokens { name: 'RBD image p/i at a' } tokens { name: 'RBD image p/i at b' }"},
      {"'gcePersistentDisk': {'pdName': 'd', 'readOnly': true}",
       "tokens { name: 'GCE disk d' } tokens { name: 'volume d' pool: 'volumes of pd.csi.storage.gke.io' }"},
      {"'awsElasticBlockStore': {'volumeID': 'aws://z/vol-1', 'readOnly': true}",
       "tokens { name: 'EBS volume aws://z/vol-1' use: EXCLUSIVE_ON_NODE } "
       "tokens { name: 'volume vol-1' pool: 'volumes of ebs.csi.aws.com' }"},
      {"'csi': {'driver': 'd'}", ""},
  };
  for (const auto& [volume, want] : cases) {
    EXPECT_EQ(RulesOf({"'volumes': [{" + volume + "}]"}), want);
    EXPECT_EQ(RulesOf({kBound + ", 'volumes': [{" + volume + "}]"}), want);
  }
  const auto token_of = [](const std::string& iqn) {
    return Read({"'volumes': [{'iscsi': {'iqn': '" + iqn + "'}}]"}).shape->constraints.tokens.at(0).name;
  };
  const std::string long_name(600, 'x');
  EXPECT_LE(token_of(long_name).size(), kMaxNameBytes);
  EXPECT_NE(token_of(long_name + "1"), token_of(long_name + "2"));
}

TEST(PodVolumesTest, EachClaimIsListedOnceInTheOrderOfTheSpec) {
  EXPECT_EQ(Read({"'volumes': [{'persistentVolumeClaim': {'claimName': 'p-v'}}, {'name': 'v', 'ephemeral': {}}, "
                  "{'persistentVolumeClaim': {'claimName': 'a'}}]"})
                .claims,
            (std::vector<ClaimUse>{{"p-v", true}, {"a", false}}));
}

TEST(PodRulesTest, ReplicasSpreadByDefaultAndShareOneShape) {
  const auto replica = [](const std::string& kind, const std::string& index, const std::string& spec = "") {
    return Parts{.spec = spec,
                 .metadata = "'ownerReferences': [{'controller': true, 'kind': '" + kind +
                             "'}], 'labels': {'app': 'db', 'apps.kubernetes.io/pod-index': '" + index + "'}"};
  };
  const std::string spread = "spread { selector { requirements { key: 'app' values: 'db' } } topology_key: '";
  const std::string options = "' max_skew: 1 honours_taints: true by_default: true } ";
  EXPECT_EQ(RulesOf(replica("StatefulSet", "0")), "preferences { " + spread + "kubernetes.io/hostname" + options +
                                                      spread + "topology.kubernetes.io/zone" + options + "}");
  EXPECT_EQ(*Read(replica("StatefulSet", "0")).shape, *Read(replica("StatefulSet", "1")).shape);
  EXPECT_EQ(RulesOf(replica("Job", "0")), "");
  EXPECT_EQ(RulesOf(replica("ReplicaSet", "0", "'topologySpreadConstraints': [{'topologyKey': 'z'}]")),
            "spread { topology_key: 'z' }");
}

TEST(PodRulesTest, ABoundPodKeepsWhatRepelsOthersWithinTheCoresLimits) {
  const std::string term = "{'topologyKey': 'z', 'labelSelector': {'matchLabels': {'a': 'b'}}}";
  const std::string bound = kBound + ", 'nodeSelector': {'a': 'b'}, 'affinity': {'podAffinity': {REQUIRED: [" + term +
                            "]}, 'podAntiAffinity': {REQUIRED: [";
  EXPECT_EQ(RulesOf({bound + term + "]}}"}),
            "anti_affinity { selector { requirements { key: 'a' values: 'b' } } topology_key: 'z' }");
  EXPECT_EQ(RulesOf({bound + Repeat(257, term) + "]}}"}), "anti_affinity { selector { } topology_key: 'z' }");
  EXPECT_EQ(
      RulesOf({bound + "{'topologyKey': 'z', 'labelSelector': {}, 'namespaces': [" + Repeat(70000, "'x'") + "]}]}}"}),
      "anti_affinity { selector { } namespace_selector { } topology_key: 'z' }");
  const Pod many_ports = Read({kBound + "," + Containers("{'ports': [" + Repeat(5000, "{'hostPort': 80}") + "]}")});
  EXPECT_EQ(ToShape(*many_ports.shape).constraints().ports_size(), 4096);
}

TEST(ProtocolTest, CarriesANode) {
  const JsonDocument document(Expand(R"({'metadata': {'name': 'n1', 'labels': {'zone': 'a'}},
      'spec': {'unschedulable': true, 'taints': [{'key': 'spot', 'value': 'yes', 'effect': 'NoExecute'}]},
      'status': {'capacity': {'cpu': '9'}, 'allocatable': {'cpu': '7500m', 'memory': '1500m', 'a.io/gpu': '0'}}})"));
  EXPECT_EQ(ToNode(ReadNode(document.root())).ShortDebugString(),
            Expand("name: 'n1' capacity { key: 'cpu' value: '7500m' } capacity { key: 'memory' value: '1' } "
                   "labels { key: 'zone' value: 'a' } taints { key: 'spot' value: 'yes' effect: NO_EXECUTE } "
                   "cordoned: true"));
}

TEST(ProtocolTest, CarriesAnAskAndItsShape) {
  const Pod pod = Read({.spec = R"('priority': -3, 'nodeSelector': {'a': 'b'}, 'tolerations': [{'operator': 'Exists'}],
      'affinity': {'nodeAffinity': {REQUIRED: {'nodeSelectorTerms': [{
          'matchExpressions': [{'key': 'n', 'operator': 'Lt', 'values': ['2']}],
          'matchFields': [{'key': 'metadata.name', 'operator': 'NotIn', 'values': ['n1']}]}]}}})",
                        .metadata = "'creationTimestamp': '1970-01-01T00:00:02Z', 'labels': {'k': 'v'}"});
  EXPECT_EQ(ToAsk(pod, {}, 4).ShortDebugString(),
            Expand("id: 'U' application: 'ns/Pod/p' shape_id: 4 priority: -3 create_time: 2000000000 name: 'p' "
                   "namespace: 'ns' labels { key: 'k' value: 'v' }"));
  EXPECT_EQ(ToShape(*pod.shape).ShortDebugString(),
            Expand("resources { key: 'pods' value: '1' } constraints { node_selector { key: 'a' value: 'b' } "
                   "node_affinity { terms { labels { key: 'n' operator: LESS_THAN values: '2' } "
                   "names { key: 'metadata.name' operator: NOT_IN values: 'n1' } } } "
                   "tolerations { any_value: true } tolerates_cordon: true }"));
  const Pod impossible = Read({"'affinity': {'nodeAffinity': {REQUIRED: {'nodeSelectorTerms': [{}]}}}"});
  EXPECT_TRUE(ToShape(*impossible.shape).constraints().has_node_affinity());
}

TEST(ProtocolTest, TrimsABoundPodToWhatTheCoreAccepts) {
  const Pod pod =
      Read({.spec = kBound + "," + Containers(Cpu("1") + ",{" + Requests(Many(70, "a.io/r")) + "}"),
            .metadata = "'annotations': {'kubernetes.io/config.mirror': ''}, 'labels': {" + Many(5000, "k") + "}"});
  const v1::Allocation allocation = ToAllocation(pod, {}, 1, pod.node);
  EXPECT_TRUE(allocation.node_owned());
  EXPECT_EQ(allocation.labels_size(), 4096);
  const v1::Shape shape = ToShape(*pod.shape);
  EXPECT_EQ(shape.resources_size(), 64);
  EXPECT_TRUE(shape.resources().contains("cpu") && shape.resources().contains("pods"));
}

}  // namespace
}  // namespace berth::k8shim
