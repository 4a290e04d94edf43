#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/gzip.h"
#include "k8shim/configuration/merge.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = Rig::Lines;

std::string Packed(const std::string& text) { return absl::Base64Escape(Gzip(text)); }

TEST(MergeTest, ALaterMapOverridesKeyByKey) {
  const ConfigMap first{"first", "1", {{"a", "1"}, {"b", "1"}, {"queues.yaml", "old"}, {"other.yaml", "other"}}};
  const ConfigMap second{"second", "2", {{"b", "2"}, {"queues.yaml", "plain"}}, {{"queues.yaml.gz", Packed("new")}}};
  EXPECT_EQ(Merge({&first, nullptr, &second}),
            (Configuration{.source = {"second", "2", "queues.yaml.gz"},
                           .text = "new",
                           .settings = {{"a", "1"}, {"b", "2"}},
                           .setting_sources = {{"a", {"first", "1", "a"}}, {"b", {"second", "2", "b"}}}}));
  EXPECT_EQ(Merge({&second, &first}).text, "old");
  const ConfigMap group{"group", "3", {{"service.policyGroup", "other\n"}}};
  EXPECT_EQ(Merge({&first, &group}).text, "other");
}

TEST(MergeTest, UnreadableDataIsAnErrorAndNotAnAbsence) {
  const std::string whole = Gzip("partitions: []");
  const struct {
    std::string key, data, want;
  } cases[] = {
      {"queues.yaml.gz", "plain text", "not valid gzip"},
      {"queues.yaml.gz", "", "not valid gzip"},
      {"queues.yaml.gz", whole.substr(0, whole.size() - 1), "ends too early"},
      {"queues.yaml.gz", Gzip(std::string(kMaxQueuesBytes + 1, ' ')), "more than 4194304 bytes"},
      {"queues.yaml.gz", Gzip("\xff"), "not UTF-8"},
      {"queues.yaml", "\xff\xfe", "not UTF-8"},
      {"service.policyGroup.gz", "plain text", "not valid gzip"},
  };
  for (const auto& c : cases) {
    const ConfigMap map{.name = "m", .binary_data = {{c.key, absl::Base64Escape(c.data)}}};
    EXPECT_THAT(Merge({&map}).read_error, HasSubstr(c.want));
    EXPECT_EQ(Merge({&map}).source.key, c.key);
  }
  EXPECT_EQ(Gunzip(whole + Gzip(" #"), 16).value(), "partitions: [] #");
}

TEST(MergeTest, WarnsOfKeysThatItIgnores) {
  const ConfigMap map{"m", "1", {{"queues.yml", "x"}, {"long", std::string(kMaxSettingBytes + 1, 'x')}}};
  const Configuration merged = Merge({&map});
  ASSERT_EQ(merged.warnings.size(), 2);
  EXPECT_EQ(merged.warnings[0].source.key, "long");
  EXPECT_EQ(merged.warnings[1].source.key, "queues.yml");
  EXPECT_THAT(merged.settings, IsEmpty());
}

class ConfiguratorTest : public ::testing::Test, protected Rig {
 protected:
  void Edit(const std::string& name, const std::string& text) {
    shim().cache().SetConfigMap({name, "uid", {{"queues.yaml", text}}});
    Advance({});
  }

  // Answers the latest offer, and returns it.
  v1::Configuration Judge(const std::string& verdict = "") {
    const v1::Update update = Heard();
    EXPECT_TRUE(update.has_configuration());
    Decide(absl::StrCat("configuration_results {version: '", update.configuration().version(), "' ", verdict, "}"));
    Advance(Shim::kSettleAfterStart * 2);
    return update.configuration();
  }
};

TEST_F(ConfiguratorTest, TheBuiltInConfigurationCostsNoWrite) {
  Connect();
  EXPECT_EQ(Judge().queues_yaml(), "");
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(ConfiguratorTest, OnlyAcceptedTextIsKept) {
  Edit("yunikorn-configs", "good");
  Connect();
  EXPECT_EQ(Judge().queues_yaml(), "good");
  EXPECT_THAT(Request("create configmap").body, HasSubstr(R"("data":{"queues.yaml":"good"})"));
  Answer("create configmap", Answered(201));
  Edit(kLastAcceptedConfigMap, "good");
  EXPECT_FALSE(Heard().has_configuration());

  Edit("berth-config", "bad");
  EXPECT_EQ(Judge("error: 'line 3: no'").last_accepted_yaml(), "good");
  ASSERT_EQ(Requests(), Lines{"event ConfigurationRefused on berth-config"});
  EXPECT_THAT(Request(Requests()[0]).body, AllOf(HasSubstr("queues.yaml: refused: line 3: no"), HasSubstr("Warning")));
  Answer(Requests()[0], Answered(201));

  Disconnect();
  Connect();
  EXPECT_EQ(Judge("error: 'line 3: no'").queues_yaml(), "bad");
  EXPECT_THAT(Requests(), IsEmpty());
}

TEST_F(ConfiguratorTest, AResultCountsForItsOwnVersion) {
  Start();
  Edit("berth-config", "good");
  const std::string version = Heard().configuration().version();
  Edit("berth-config", "unjudged");
  Decide("configuration_results {version: '" + version + "'}");
  EXPECT_THAT(Request("create configmap").body, HasSubstr("good"));
}

TEST_F(ConfiguratorTest, TheStoredTextIsOfferedAfterARestartAndForgottenWithTheConfiguration) {
  Edit(kLastAcceptedConfigMap, "good");
  Connect();
  EXPECT_EQ(Judge().last_accepted_yaml(), "good");
  EXPECT_THAT(Request("update configmap").body, HasSubstr(R"("queues.yaml":"")"));
}

TEST_F(ConfiguratorTest, AFailedOrOvertakenWriteIsRepeatedAndLongTextIsCompressed) {
  Start();
  Edit("berth-config", "first");
  Judge();
  Answer("create configmap", Answered(500));
  Advance(absl::Minutes(1));
  const std::string text(kMaxQueuesBytes, '#');
  Edit("berth-config", text);
  Judge();
  Edit(kLastAcceptedConfigMap, "first");
  Answer("create configmap", Answered(201));
  EXPECT_THAT(Request("update configmap").body, HasSubstr(R"("binaryData":{"queues.yaml.gz":")" + Packed(text)));
}

}  // namespace
}  // namespace berth::k8shim
