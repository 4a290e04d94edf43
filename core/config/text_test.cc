// A configuration as text: how it may be written, how large, how it is shown, and as a file that changes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/config/config_file.h"
#include "core/config/parse.h"
#include "core/config/render.h"

namespace berth {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr char kPlain[] = R"(partitions:
  - name: default
    queues:
      - name: a
        maxapplications: 3
        resources:
          max: {vcore: 2}
      - name: b
        maxapplications: 4
        resources:
          max: {vcore: 2}
)";

std::string ErrorOf(absl::string_view text) { return std::string(ParseConfig(text).status().message()); }

// Without the checksum, which depends on the spelling.
std::string Meaning(absl::string_view text) {
  const auto config = ParseConfig(text);
  if (!config.ok()) return config.status().ToString();
  return absl::StrReplaceAll(ConfigAsJson(**config), {{(*config)->checksum, ""}});
}

std::string Repeat(absl::string_view text, size_t times) {
  std::string repeated;
  for (size_t i = 0; i < times; ++i) absl::StrAppend(&repeated, text);
  return repeated;
}

TEST(YamlTest, SpellingsMeanTheSame) {
  const std::string windows = absl::StrReplaceAll(kPlain, {{"\n", "\r\n"}});
  std::string little_endian = "\xff\xfe";
  std::string big_endian = "\xfe\xff";
  for (const char c : windows) {
    little_endian += {c, '\0'};
    big_endian += {'\0', c};
  }
  const std::string merged = R"(
partitions:
  - queues:
      - &first {name: a, maxapplications: 3, resources: &quota {max: {vcore: 2}}}
      - <<: [{maxapplications: 4, resources: *quota}, *first]
        name: b
        limits:
)";
  ASSERT_THAT(Meaning(kPlain), StartsWith("{"));
  for (const std::string& text :
       {windows, "\xef\xbb\xbf" + windows, little_endian, big_endian, merged, absl::StrCat("---\n", kPlain, "---\n"),
        absl::StrReplaceAll(kPlain, {{"\n", "  # note\n"}})}) {
    EXPECT_EQ(Meaning(text), Meaning(kPlain)) << text;
  }
}

TEST(YamlTest, ErrorsNameLineKeyAndCause) {
  const auto with = [](absl::string_view from, absl::string_view to) {
    return ErrorOf(absl::StrReplaceAll(kPlain, {{from, to}, {"\n", "\r\n"}}));
  };
  EXPECT_EQ(with("maxapplications: 4", "maxaplications: 4"),
            "line 9: partitions[default].queues[b].maxaplications: unknown key; did you mean \"maxapplications\"?");
  EXPECT_EQ(with("maxapplications: 4", "name: c"),
            "line 9: partitions[0].queues[1].name: the key is already set on line 8");
  EXPECT_THAT(with("maxapplications: 4", "submitacl: *"), testing::AllOf(StartsWith("line 9"), EndsWith("in quotes")));
  EXPECT_THAT(with("    queues", "\tqueues"), testing::AllOf(StartsWith("line 3"), EndsWith("not tabs")));
  EXPECT_THAT(with("name: default", "name:\u00a0default"), HasSubstr("line 2 has a no-break space"));
  EXPECT_THAT(with("name: b", "name: \xe9t\xe9"), testing::AllOf(StartsWith("line 8"), HasSubstr("UTF-8")));
  EXPECT_THAT(with("name: b", "name: 'b"), HasSubstr("that starts on line 8"));
  EXPECT_THAT(with("name: b", "<<: 1"), HasSubstr("only a map"));
  EXPECT_THAT(with("name: b", "name: {{ .name }}"), HasSubstr("unfilled template"));
  EXPECT_THAT(ErrorOf(absl::StrCat(kPlain, "---\n", kPlain)), StartsWith("line 13: a second YAML document"));
  EXPECT_THAT(ErrorOf("partitions: &self [*self]"), HasSubstr("names no anchor"));
}

std::string Nested(int levels) {
  return absl::StrCat("partitions: [{queues: [", Repeat("{name: a, queues: [", levels), Repeat("]}", levels), "]}]");
}

std::string Siblings(int count, absl::string_view root_keys, absl::string_view keys) {
  std::string text = absl::StrCat("partitions:\n- queues:\n  - name: root\n    ", root_keys, "\n    queues:\n");
  for (int i = 0; i < count; ++i) absl::StrAppend(&text, "    - {name: q", i, ", ", keys, "}\n");
  return text;
}

TEST(YamlTest, RefusesWhatPassesALimit) {
  std::string bomb = "k0: &k0 [x, x]\n";
  for (int i = 1; i < 60; ++i) absl::StrAppend(&bomb, "k", i, ": &k", i, " [*k", i - 1, ", *k", i - 1, "]\n");
  std::string chain = "k0: &k0 [x]\n";
  for (int i = 1; i < 200; ++i) absl::StrAppend(&chain, "k", i, ": &k", i, " [*k", i - 1, "]\n");
  const std::string megabyte(1 << 20, 'x');
  EXPECT_THAT(ErrorOf(bomb), HasSubstr("more than 1000000 keys and values"));
  EXPECT_THAT(ErrorOf(chain), HasSubstr("more than 100 levels"));
  EXPECT_THAT(ErrorOf(absl::StrCat("[&a ", megabyte, Repeat(", *a", 40), "]")), HasSubstr("more than 32 MiB"));
  EXPECT_THAT(ErrorOf(std::string(kMaxConfigBytes, '[')), HasSubstr("more than 100 levels"));
  EXPECT_THAT(ErrorOf(Repeat("- ", 100'000)), HasSubstr("more than 100 levels"));
  EXPECT_THAT(ErrorOf(Repeat("%TAG !a! b\n", 101)), HasSubstr("%TAG directives"));
  EXPECT_THAT(ErrorOf(std::string(kMaxConfigBytes + 1, ' ')), HasSubstr("larger than 8 MiB"));
  EXPECT_THAT(ErrorOf(Nested(32)), HasSubstr("more than 32 levels of queues"));
  EXPECT_THAT(ErrorOf(Siblings(50'000, "", "")), HasSubstr("more than 50000 queues"));
  EXPECT_THAT(ErrorOf(Siblings(100, absl::StrCat("properties: {a: ", megabyte, "}"), "")), HasSubstr("of properties"));
}

TEST(YamlTest, LoadsLargeFiles) {
  EXPECT_EQ(ErrorOf(Nested(31)), "");
  const auto config = ParseConfig(Siblings(10'000, "properties: {application.sort.policy: fair}",
                                           "submitacl: 'ann dev', properties: {owner: ann}, resources: "
                                           "{guaranteed: {vcore: 1, memory: 1Gi}, max: {vcore: 2, memory: 2Gi}}"));
  ASSERT_TRUE(config.ok()) << config.status();
  EXPECT_EQ((*config)->partitions[0].root.children.size(), 10'000);
  EXPECT_EQ((*config)->warnings.size(), 101);
}

TEST(RenderTest, ShowsTheFilesOwnValuesUnderYuniKornsNames) {
  const std::string text = R"(partitions:
  - preemption: {enabled: false}
    nodesortpolicy: {resourceweights: {vcore: 1.5}}
    placementrules: [{name: User, create: yes, parent: {name: tag, value: team}}]
    queues:
      - name: A
        submitacl: '*'
        properties: {"on": "null", note: "a: b\n"}
        resources: {max: {cpu: 0.5}}
        limits: [{users: [ann], maxapplications: 2}]
)";
  EXPECT_EQ(Meaning(text),
            R"({"Partitions":[{"Name":"default","Queues":[{"Name":"root","Parent":true,"Resources":{},)"
            R"("ChildTemplate":{"Resources":{}},"Queues":[{"Name":"A","Resources":{"Max":{"cpu":"0.5"}},)"
            R"("Properties":{"on":"null","note":"a: b\n"},"SubmitACL":"*","ChildTemplate":{"Resources":{}},)"
            R"("Limits":[{"Limit":"","Users":["ann"],"MaxApplications":2}]}]}],)"
            R"("PlacementRules":[{"Name":"User","Create":true,"Filter":{"Type":""},)"
            R"("Parent":{"Name":"tag","Filter":{"Type":""},"Value":"team"}}],"Preemption":{"Enabled":false},)"
            R"("NodeSortPolicy":{"Type":"","ResourceWeights":{"vcore":1.5}},"UserGroupResolver":{}}],)"
            R"("Checksum":"","DeadlockDetectionEnabled":false,"DeadlockTimeoutSeconds":0})");
  EXPECT_EQ(Meaning(ConfigAsYaml(**ParseConfig(text))), Meaning(text));
}

TEST(RenderTest, TheChecksumIgnoresItsOwnLine) {
  const auto checksum = [](absl::string_view text) { return (*ParseConfig(text))->checksum; };
  EXPECT_EQ(checksum("partitions: [{queues: []}]\n"),
            "869405DD62EE0B6606716CA258F6233725BD93EF5A9BCFD88B7CC7BE054E95F8");
  EXPECT_EQ(checksum(absl::StrCat("checksum: 1\n", kPlain)), checksum(kPlain));
  EXPECT_EQ(checksum(absl::StrCat(kPlain, "checksum: 2")), checksum(kPlain));
}

class ConfigFileTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  static void Write(const std::string& path, absl::string_view text) { std::ofstream(path) << text; }
  static std::string WithQueue(absl::string_view name) {
    return absl::StrCat("partitions: [{queues: [{name: ", name, "}]}]");
  }
  static std::string QueueOf(const std::shared_ptr<const Config>& config) {
    return config == nullptr ? "" : config->partitions.at(0).root.children.at(0).name;
  }
  // The queue of each version that several looks report.
  static std::string Settle(ConfigFile& file) {
    std::string queues;
    for (int look = 0; look < 6; ++look) queues += QueueOf(file.Poll());
    return queues;
  }
  std::unique_ptr<ConfigFile> OpenWithQueue(absl::string_view name) {
    Write(path_, WithQueue(name));
    return ConfigFile::Open(path_).value();
  }

  const std::string folder_ = testing::TempDir() + "/config";
  const std::string path_ = folder_ + "/queues.yaml";
};

TEST_F(ConfigFileTest, SaysWhyItCannotOpen) {
  const auto error = [](const std::string& path) { return std::string(ConfigFile::Open(path).status().message()); };
  EXPECT_EQ(error(path_), path_ + ": cannot be read: No such file or directory");
  EXPECT_THAT(error(folder_), HasSubstr("is a directory"));
  Write(path_, "# nothing yet\n");
  EXPECT_THAT(error(path_), HasSubstr("is empty"));
  std::filesystem::resize_file(path_, size_t{1} << 30);
  EXPECT_THAT(error(path_), HasSubstr("larger than 8 MiB"));
  Write(path_, "partition: []");
  EXPECT_THAT(error(path_), StartsWith(path_ + ": line 1: partition: unknown key"));
}

TEST_F(ConfigFileTest, KeepsTheLastValidVersion) {
  const auto file = OpenWithQueue("a");
  for (const char* text : {"", "partitions: [", "partitions: []"}) {
    Write(path_, text);
    EXPECT_EQ(Settle(*file), "") << text;
  }
  std::filesystem::remove(path_);
  EXPECT_EQ(Settle(*file), "");
  EXPECT_EQ(QueueOf(file->current()), "a");
  Write(path_, WithQueue("a"));
  EXPECT_EQ(Settle(*file), "");
  Write(path_, WithQueue("b"));
  EXPECT_EQ(Settle(*file), "b");
  EXPECT_EQ(QueueOf(file->current()), "b");
}

TEST_F(ConfigFileTest, IgnoresAVersionThatIsStillChanging) {
  const auto file = OpenWithQueue("a");
  Write(path_, WithQueue("half"));
  EXPECT_EQ(file->Poll(), nullptr);
  EXPECT_EQ(file->Poll(), nullptr);
  Write(path_, WithQueue("whole"));
  EXPECT_EQ(Settle(*file), "whole");
}

TEST_F(ConfigFileTest, WatchesThroughASwappedLink) {
  Write(folder_ + "/old", WithQueue("a"));
  Write(folder_ + "/new", WithQueue("b"));
  std::filesystem::create_symlink("old", path_);
  std::promise<std::string> changed;
  const auto file = ConfigFile::Open(path_).value();
  file->Watch([&](const std::shared_ptr<const Config>& config) { changed.set_value(QueueOf(config)); });
  std::filesystem::create_symlink("new", folder_ + "/link");
  std::filesystem::rename(folder_ + "/link", path_);
  EXPECT_EQ(changed.get_future().get(), "b");
}

}  // namespace
}  // namespace berth
