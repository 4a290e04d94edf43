#include "core/config/parse.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

std::string Partition(absl::string_view keys) { return absl::StrCat("partitions: [{", keys, "}]"); }
std::string Queues(absl::string_view queues) { return Partition(absl::StrCat("queues: [", queues, "]")); }
std::string Queue(absl::string_view keys) { return Queues(absl::StrCat("{name: a, ", keys, "}")); }
std::string Rules(absl::string_view rules) {
  return Partition(
      absl::StrCat("queues: [{name: leaf}, {name: open, parent: true}, {name: full, queues: [{name: x}]}],",
                   " placementrules: [", rules, "]"));
}

Config Load(const std::string& text) {
  const auto config = ParseConfig(text);
  EXPECT_TRUE(config.ok()) << text << "\n" << config.status();
  return config.ok() ? **config : *BuiltInConfig();
}

QueueConfig FirstQueue(const std::string& text) { return Load(text).partitions.at(0).root.children.at(0); }

struct Case {
  std::string text;
  const char* message;
};

void ExpectRefused(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    EXPECT_THAT(std::string(ParseConfig(c.text).status().message()), HasSubstr(c.message)) << c.text;
  }
}

TEST(ParseTest, NothingGivesAQueuePerNamespace) {
  for (const char* text : {"", " \n", "# later\n", "---\n"}) EXPECT_TRUE(Load(text).built_in) << text;
  const PartitionConfig& partition = BuiltInConfig()->partitions.at(0);
  EXPECT_EQ(partition.name, "default");
  EXPECT_TRUE(partition.root.submit_acl.everyone);
  EXPECT_TRUE(partition.root.settings.policy.priority_preemption);
  ASSERT_EQ(partition.rules.size(), 1);
  EXPECT_EQ(partition.rules[0].kind, PlacementRule::Kind::kTag);
  EXPECT_EQ(partition.rules[0].value, "namespace");
  EXPECT_TRUE(partition.rules[0].create);
}

TEST(ParseTest, FillsInWhatAFileLeavesOut) {
  const Config config = Load(Queues("{name: Etl}, {name: root}"));
  const PartitionConfig& partition = config.partitions.at(0);
  EXPECT_FALSE(config.built_in);
  EXPECT_EQ(partition.name, "default");
  EXPECT_TRUE(partition.root.parent);
  ASSERT_EQ(partition.root.children.size(), 2);
  EXPECT_EQ(partition.root.children[0].name, "etl");
  EXPECT_FALSE(partition.root.children[0].settings.policy.priority_preemption);
  ASSERT_EQ(partition.rules.size(), 1);
  EXPECT_EQ(partition.rules[0].kind, PlacementRule::Kind::kProvided);
  EXPECT_FALSE(partition.rules[0].create);
  EXPECT_EQ(partition.bin_pack, std::nullopt);
  EXPECT_TRUE(partition.preemption_enabled);
  EXPECT_THAT(Load(Queues("{name: ROOT}")).partitions.at(0).root.children, IsEmpty());
}

TEST(ParseTest, ReadsAPartitionsSettings) {
  const PartitionConfig partition =
      Load(Partition("name: Gpu, queues: [], preemption: {enabled: no, quotapreemptionenabled: True},"
                     "nodesortpolicy: {type: binpacking, resourceweights: {vcore: 4.0, memory: 0.5}},"
                     "limits: [{users: [ann], maxapplications: 1_000}]"))
          .partitions.at(0);
  EXPECT_EQ(partition.name, "Gpu");
  EXPECT_FALSE(partition.preemption_enabled);
  EXPECT_TRUE(partition.quota_preemption_enabled);
  EXPECT_EQ(partition.bin_pack, true);
  EXPECT_THAT(partition.resource_weights, ElementsAre(Pair("cpu", 4), Pair("memory", 0.5)));
  EXPECT_EQ(partition.root.limits.at(0).max_applications, 1000);
}

std::string Max(absl::string_view amounts) { return Queue(absl::StrCat("resources: {max: {", amounts, "}}")); }

TEST(ParseTest, ReadsQuantities) {
  const std::pair<const char*, NamedAmounts> cases[] = {
      {"vcore: 3", {{"cpu", 3000}}},
      {"vcore: 250m", {{"cpu", 250}}},
      {"cpu: 0.5", {{"cpu", 500}}},
      {"cpu: 1, vcore: 2", {{"cpu", 2000}}},
      {"memory: 3Gi", {{"memory", 3221225472}}},
      {"memory: 5 M", {{"memory", 5000000}}},
      {"memory: 1.5Gi", {{"memory", 1610612736}}},
      {"memory: 0.1Gi", {{"memory", 107374183}}},
      {"vcore: 1, a.io/gpu: 0", {{"a.io/gpu", 0}, {"cpu", 1000}}},
      {"vcore: 0, memory: 0", {}},
  };
  for (const auto& [text, amounts] : cases) EXPECT_EQ(FirstQueue(Max(text)).settings.max, amounts) << text;
  ExpectRefused({
      {Max("memory: 100m"), "max.memory: \"100m\" is in parts of a unit"},
      {Max("memory: 4K"), "\"4K\" is not a number"},
      {Max("memory: 1 000"), "is not a number"},
      {Max("memory: 8Ei"), "too large"},
      {Max("vcore: 3E"), "too large"},
      {Max("vcore: -1"), "negative"},
      {Max("a.io/gpu: 0.5"), "not a whole number"},
      {Max("memory: ''"), "is not a number"},
      {Max("memory:10G"), "needs a quantity"},
  });
}

TEST(ParseTest, ChildrenInheritOnlySomeProperties) {
  const QueueConfig parent = FirstQueue(Queue(R"(properties: {application.sort.policy: fair, priority.policy: Fence,
      application.sort.priority: DISABLED, priority.offset: -7, preemption.policy: fence, preemption.delay: 1h30m,
      quota.preemption.delay: 1.5s, preemption.priority: enabled, owner: ann},
    childtemplate: {properties: {priority.offset: 3}},
    queues: [{name: plain},
             {name: own, properties: {preemption.priority: disabled, preemption.delay: 0s, preemption.policy: disabled},
              queues: [{name: below}]}])"));
  EXPECT_TRUE(parent.settings.policy.priority_fence);
  EXPECT_EQ(parent.settings.policy.priority_offset, -7);
  EXPECT_EQ(parent.settings.policy.preemption, QueuePolicy::Preemption::kFence);
  EXPECT_THAT(parent.child_template->properties, ElementsAre(Pair("priority.offset", "3")));

  const QueueSettings& plain = parent.children.at(0).settings;
  EXPECT_TRUE(plain.policy.fair_applications);
  EXPECT_FALSE(plain.policy.priority_first);
  EXPECT_TRUE(plain.policy.priority_preemption);
  EXPECT_EQ(plain.policy.preemption_delay, 5400 * kSecond);
  EXPECT_EQ(plain.policy.quota_preemption_delay, kSecond * 3 / 2);
  EXPECT_EQ(plain.properties.at("owner"), "ann");
  EXPECT_FALSE(plain.policy.priority_fence);
  EXPECT_EQ(plain.policy.priority_offset, 0);
  EXPECT_EQ(plain.policy.preemption, QueuePolicy::Preemption::kDefault);

  const QueuePolicy& below = parent.children.at(1).children.at(0).settings.policy;
  EXPECT_FALSE(below.priority_preemption);
  EXPECT_EQ(below.preemption_delay, 30 * kSecond);
  EXPECT_EQ(below.preemption, QueuePolicy::Preemption::kDisabled);
}

TEST(ParseTest, ReadsAcls) {
  const auto acl = [](absl::string_view text) {
    const Acl read = FirstQueue(Queue(absl::StrCat("submitacl: '", text, "'"))).submit_acl;
    return std::tuple(read.everyone, read.users, read.groups);
  };
  using Names = std::vector<std::string>;
  EXPECT_EQ(acl("ann,b.c$ dev,ops"), std::tuple(false, Names{"ann", "b.c$"}, Names{"dev", "ops"}));
  EXPECT_EQ(acl(" dev"), std::tuple(false, Names{}, Names{"dev"}));
  EXPECT_EQ(acl("ann,*,9z"), std::tuple(false, Names{"ann"}, Names{}));
  EXPECT_EQ(acl(""), std::tuple(false, Names{}, Names{}));
  EXPECT_EQ(acl("*"), std::tuple(true, Names{}, Names{}));
  EXPECT_EQ(acl(" *"), std::tuple(true, Names{}, Names{}));
}

TEST(ParseTest, ReadsRules) {
  const std::vector<PlacementRule> rules = Load(Rules(R"(
      {name: User, create: true, parent: {name: fixed, value: Full}, filter: {type: Deny, users: ['ot+'], groups: [a, b]}},
      {name: fixed, value: rooted, create: true, parent: {name: fixed, value: root.open}},
      {name: fixed, value: missing, parent: {name: tag, value: team}})"))
                                               .partitions.at(0)
                                               .rules;
  ASSERT_EQ(rules.size(), 3);
  EXPECT_EQ(rules[0].kind, PlacementRule::Kind::kUser);
  EXPECT_EQ(rules[0].parent->value, "full");
  EXPECT_TRUE(rules[0].deny);
  EXPECT_TRUE(rules[0].users.matches_expression("robots"));
  EXPECT_FALSE(rules[0].users.matches_expression("ann"));
  EXPECT_THAT(rules[0].groups.names, ElementsAre("a", "b"));
}

std::string Guarantees(int first, int second) {
  return Queue(absl::StrCat("resources: {max: {vcore: 10}}, queues: [{name: b, resources: {guaranteed: {vcore: ", first,
                            "}}}, {name: c, queues: [{name: d, resources: {guaranteed: {cpu: ", second, "}}}]}]"));
}

TEST(ParseTest, RefusesQueuesThatContradictEachOther) {
  EXPECT_EQ(FirstQueue(Guarantees(6, 4)).children.size(), 2);
  ExpectRefused({
      {Guarantees(6, 5), "guaranteed too much together: vcore 11 is above 10, the max of root.a"},
      {Queue("maxapplications: 5, queues: [{name: b}]"), "queues[b].maxapplications: must be set, and at most 5"},
      {Queue("maxapplications: 5, queues: [{name: b, maxapplications: 6}]"), "at most 5"},
      {Queue("resources: {guaranteed: {memory: 2Gi}, max: {memory: 1Gi}}"), "memory 2Gi is above 1Gi, the queue's max"},
      {Queue("resources: {guaranteed: {cpu: 1}}, queues: [{name: b, resources: {guaranteed: {cpu: 2}}}]"),
       "the guarantee of root.a"},
      {Queue("resources: {max: {cpu: 1}}, queues: [{name: b, queues: [{name: c, resources: {max: {cpu: 2}}}]}]"),
       "queues[c].resources.max: vcore 2 is above 1, the max of root.a"},
      {Queues("{name: root, resources: {max: {cpu: 1}}}"), "cannot be set on the root"},
      {Queues("{name: a}, {name: A}"), "same name"},
      {Queues("{name: a.b}"), "is not a queue name"},
      {Queues("{parent: true}"), "is not a queue name"},
      {Queues(absl::StrCat("{name: ", std::string(65, 'a'), "}")), "is not a queue name"},
      {Queues("{name: '@recovery@'}"), "is kept for"},
      {Queue("adminacl: 'a b c'"), "more than one space"},
  });
}

TEST(ParseTest, RefusesBadStructure) {
  ExpectRefused({
      {"partitions: []", "at least one partition"},
      {"partitions: [text]", "partitions[0]: expected a map"},
      {"partitions: [{queues: []}, {name: DEFAULT, queues: []}]", "same name"},
      {Partition("name: default"), "needs queues"},
      {Partition("queues: [], nodesortpolicy: {type: binpack}"), "did you mean \"binpacking\"?"},
      {Partition("queues: [], nodesortpolicy: {resourceweights: {vcore: -1}}"), "0 or more"},
      {Partition("queues: [], nodesortpolicy: {resourceweights: {vcore: nan}}"), "0 or more"},
      {Queue("parent: maybe"), "neither true nor false"},
      {Queue("maxapplications: -1"), "not a whole number"},
      {Queue("submitacl: [ann]"), "expected a single value, found a list"},
      {Queue("maxApplications: 1"), "did you mean \"maxapplications\"?"},
      {Queue("submit_acl: x"), "did you mean \"submitacl\"?"},
      {Queue("resources: {maximum: {}}"), "did you mean \"max\"?"},
      {Queue("resources: {vcore: 1}"), "expected one of: guaranteed, max"},
  });
}

TEST(ParseTest, RefusesBadLimits) {
  const auto limits = [](absl::string_view list) { return Queue(absl::StrCat("limits: [", list, "]")); };
  const auto below = [](absl::string_view limit) {
    return Queue(absl::StrCat("limits: [{users: [ann], maxapplications: 9}, {users: ['*'], maxresources: {cpu: 2}}],",
                              "queues: [{name: b, queues: [{name: c, limits: [", limit, "]}]}]"));
  };
  Load(below("{users: [ann], maxapplications: 9, maxresources: {cpu: 50}}"));
  Load(limits("{groups: [dev], maxapplications: 1}, {groups: ['*'], maxapplications: 2}"));
  ExpectRefused({
      {limits("{maxapplications: 1}"), "needs users or groups"},
      {limits("{users: [ann]}"), "needs maxresources or maxapplications"},
      {limits("{users: [ann], maxresources: {cpu: 0}}"), "above zero"},
      {limits("{users: [ann], maxapplications: 1}, {users: [ann], maxapplications: 2}"), "already has a limit"},
      {limits("{users: ['*', ann], maxapplications: 1}"), "comes after"},
      {limits("{groups: ['*'], maxapplications: 1}"), "needs a named group"},
      {limits("{users: [9z], maxapplications: 1}"), "not a user name"},
      {limits("{groups: [a@b], maxapplications: 1}"), "not a group name"},
      {Queue("maxapplications: 1, limits: [{users: [ann], maxapplications: 2}]"), "the queue's maxapplications"},
      {Queue("resources: {max: {cpu: 1}}, limits: [{users: [ann], maxresources: {cpu: 2}}]"), "the queue's max"},
      {below("{users: [ann], maxapplications: 10}"), "at most 9, the limit of user \"ann\" in root.a"},
      {below("{users: [ann], maxresources: {cpu: 1}}"), "must be set"},
      {below("{users: [bo], maxresources: {cpu: 3}}"), "vcore 3 is above 2, the limit of user \"*\" in root.a"},
      {Partition("limits: [{users: [a], maxapplications: 1}],"
                 "queues: [{name: root, limits: [{users: [a], maxapplications: 2}]}]"),
       "differ from the root"},
  });
}

TEST(ParseTest, RefusesBadRules) {
  ExpectRefused({
      {Rules("{name: provded}"), "did you mean \"provided\"?"},
      {Rules("{name: recovery}"), "unknown rule"},
      {Rules("{name: tag}"), "need a value"},
      {Rules("{name: user, parent: {name: fixed}}"), "parent.value: tag and fixed rules need a value"},
      {Rules("{name: user, filter: {type: block}}"), "unknown filter type"},
      {Rules("{name: user, filter: {users: ['a(']}}"), "not a regular expression"},
      {Rules("{name: user, filter: {groups: ['a b']}}"), "neither a name nor"},
      {Rules("{name: fixed, value: a b, create: true}"), "not a queue name"},
      {Rules("{name: fixed, value: root.leaf, parent: {name: user}}"), "cannot have a parent rule"},
      {Rules("{name: fixed, value: root.open}"), "is a parent"},
      {Rules("{name: fixed, value: leaf.x, create: true}"), "which is a leaf"},
      {Rules("{name: fixed, value: full.y}"), "\"root.full.y\" does not exist"},
      {Rules("{name: user, parent: {name: fixed, value: new, create: true}}"), "does not exist"},
      {Rules("{name: user, create: true, parent: {name: fixed, value: leaf}}"), "is a leaf"},
  });
}

TEST(ParseTest, WarnsOfWhatHasNoEffect) {
  const Case cases[] = {
      {Queue("properties: {preemption.dealy: 1s}"), "did you mean \"preemption.delay\"?"},
      {Queue("properties: {preemption.delay: 10}"), "\"10\" is not a positive duration"},
      {Queue("properties: {preemption.delay: inf}"), "the default applies"},
      {Queue("properties: {priority.offset: 2147483648}"), "the default applies"},
      {Queue("properties: {application.sort.policy: FAIR}"), "in lower case"},
      {Queue("properties: {application.unschedasks.backoff: 5}"), "has no effect"},
      {Queue("submitacl: 'ann,system:node'"), "\"system:node\" is dropped"},
      {Queue("submitacl: 'ann, bo'"), "read as groups"},
      {Queue("childtemplate: {maxapplications: 1}"), "without \"parent: true\""},
      {Max("vcores: 1"), "did you mean \"vcore\"?"},
      {Max("vcore: 0"), "no maximum"},
      {Max("vcore: 1, cpu: 2"), "max.cpu: ignored"},
      {Partition("queues: [], usergroupresolver: {type: ldap}"), "never looked up"},
      {Rules("{name: user, filter: {users: ['a.*', bo]}}"), "taken literally"},
  };
  for (const Case& c : cases) EXPECT_THAT(Load(c.text).warnings, ElementsAre(HasSubstr(c.message))) << c.text;
  EXPECT_THAT(Load(Queue("properties: {quota.preemption.delay: 0, application.sort.policy: stateaware}")).warnings,
              IsEmpty());
}

}  // namespace
}  // namespace berth
