#include "core/host/config_sources.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/config/parse.h"

namespace berth {
namespace {

using ::testing::HasSubstr;

constexpr const char* kBad = "partitions: [{nmae: default}]";

std::string WithQueue(const std::string& queue, const std::string& partition = "default") {
  return "partitions: [{name: " + partition + ", queues: [{name: root, queues: [{name: " + queue + "}]}]}]";
}

std::string Running(const ConfigSources& sources) {
  if (!sources.PartitionPart()) return "nothing";
  return sources.config()->built_in ? "built-in" : sources.PartitionPart()->root.children.at(0).name;
}

TEST(ConfigSourcesTest, ABadEditKeepsWhatRuns) {
  ConfigSources sources("default");
  EXPECT_EQ(sources.Offer({.text = WithQueue("first")}).error, "");
  EXPECT_THAT(sources.Offer({.text = kBad, .last_accepted_text = WithQueue("older")}).error, HasSubstr("nmae"));
  EXPECT_EQ(sources.Offer({.read_error = "not gzip"}).error, "not gzip");
  EXPECT_THAT(sources.Offer({.text = WithQueue("other", "edge")}).error, HasSubstr("none is named \"default\""));
  sources.EndSnapshot();
  EXPECT_EQ(Running(sources), "first");
}

TEST(ConfigSourcesTest, AfterARestartABadTextNeverGivesTheBuiltInOne) {
  ConfigSources sources("default");
  sources.Offer({.text = kBad});
  sources.EndSnapshot();
  EXPECT_EQ(Running(sources), "nothing");
  EXPECT_THAT(sources.Problem(), HasSubstr("nmae"));
  sources.Offer({.text = kBad, .last_accepted_text = WithQueue("older")});
  EXPECT_EQ(Running(sources), "older");
}

TEST(ConfigSourcesTest, ASnapshotWithoutOneAsksForTheBuiltInOne) {
  ConfigSources sources("default");
  sources.Offer({.text = WithQueue("first")});
  sources.BeginSnapshot();
  EXPECT_EQ(Running(sources), "first");
  sources.EndSnapshot();
  EXPECT_EQ(Running(sources), "built-in");
}

TEST(ConfigSourcesTest, AFileWinsEvenWhereItListsNothing) {
  ConfigSources sources("default");
  sources.SetFile(ParseConfig(WithQueue("file")).value());
  EXPECT_TRUE(sources.Offer({.text = WithQueue("shim")}).overridden);
  EXPECT_EQ(Running(sources), "file");
  sources.SetFile(ParseConfig(WithQueue("file", "edge")).value());
  EXPECT_EQ(Running(sources), "nothing");
}

TEST(ConfigSourcesTest, AnEarlierCallFromAToolDoesNotMakeTheBuiltInOneTheFallback) {
  ConfigSources sources("default");
  sources.SkipSnapshot();
  sources.Offer({.text = kBad});
  EXPECT_EQ(Running(sources), "built-in");
  sources.BeginSnapshot();
  sources.Offer({.text = kBad, .last_accepted_text = WithQueue("older")});
  EXPECT_EQ(Running(sources), "older");
}

}  // namespace
}  // namespace berth
