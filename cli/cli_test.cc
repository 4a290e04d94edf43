#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/arguments.h"
#include "cli/input.h"
#include "cli/output.h"

namespace berth::cli {
namespace {

using ::testing::ElementsAre;

absl::StatusOr<Arguments> Parse(const std::vector<std::string>& words) {
  return Arguments::Parse(words, {{"namespace", 'n', "NAME"}, {"all", 'A'}, {"follow", 'f'}});
}

TEST(ArgumentsTest, ReadsEverySpellingOfKubectl) {
  const std::vector<std::string> spellings[] = {{"-n", "ml", "p"},
                                                {"p", "-nml"},
                                                {"-n=ml", "p"},
                                                {"p", "--namespace", "ml"},
                                                {"--namespace=ml", "p"},
                                                {"-Afnml", "p"},
                                                {"-n", "x", "p", "-n", "ml"},
                                                {"-An", "ml", "--", "p"}};
  for (const auto& words : spellings) {
    SCOPED_TRACE(testing::PrintToString(words));
    const absl::StatusOr<Arguments> arguments = Parse(words);
    ASSERT_TRUE(arguments.ok());
    EXPECT_EQ(arguments->Text("namespace"), "ml");
    EXPECT_THAT(arguments->operands(), ElementsAre("p"));
  }
  EXPECT_TRUE(Parse({"-Af"})->Switch("follow"));
  EXPECT_FALSE(Parse({"-f", "--follow=false"})->Switch("follow"));
  EXPECT_THAT(Parse({"-", "--", "-f"})->operands(), ElementsAre("-", "-f"));
}

TEST(ArgumentsTest, NamesMistakes) {
  EXPECT_EQ(Parse({"--namesapce=x"}).status().message(), "unknown flag --namesapce; did you mean --namespace?");
  EXPECT_EQ(Parse({"-x"}).status().message(), "unknown flag -x");
  EXPECT_EQ(Parse({"-n"}).status().message(), "--namespace needs a value: NAME");
  EXPECT_EQ(Parse({"--all=maybe"}).status().message(), "--all must be true or false, not \"maybe\"");
}

TEST(OutputTest, SpellsOutWhatSteersATerminal) {
  EXPECT_EQ(Printable("a\x1b[2J\n\x7f\xc2\x9b\xe2\x80\xae\xe2\x81\xa6"), R"(a\u001b[2J\u000a\u007f\u009b\u202e\u2066)");
  EXPECT_EQ(Printable("größe 日本 \x9b"), "größe 日本 \uFFFD");
}

TEST(OutputTest, AlignsByWidthOnScreen) {
  Table table({"NAME", "N", "MORE"}, Format::kTable, 1);
  table.Add({"日本語", "1", "x"});
  table.Add({"é", "", "y"});
  EXPECT_THAT(table.Lines(), ElementsAre("NAME     N", "日本語   1", "é        <none>"));
}

TEST(OutputTest, WritesAmountsAndAgesAsKubectlDoes) {
  EXPECT_EQ(Amount("memory", int64_t{12} << 30), "12Gi");
  EXPECT_EQ(Amount("memory", int64_t{1536} << 20), "1536Mi");
  EXPECT_EQ(Amount("memory", int64_t{16'283'412} << 10), "15.5Gi");
  EXPECT_EQ(Amount("memory", INT64_MAX), "8.0Ei");
  EXPECT_EQ(Amount("vcore", 123'500), "123500m");
  EXPECT_EQ(Amount("nvidia.com/gpu", 20'480), "20480");
  EXPECT_EQ(Age(absl::Seconds(-3)), "0s");
  EXPECT_EQ(Age(absl::Seconds(200)), "3m20s");
  EXPECT_EQ(Age(absl::Hours(5)), "5h");
  EXPECT_EQ(Age(absl::Hours(300)), "12d");
}

TEST(OutputTest, QuotesWhatYamlWouldMisread) {
  const JsonDocument value(R"({"a": [{"on": "no", "n1": "1e3"}, [], ["x: y", null]], "b": {"c": "\u202e", "d": 1}})");
  EXPECT_EQ(FormatData(value.root(), Format::kYaml), R"(a:
- "on": "no"
  n1: "1e3"
- []
- - "x: y"
  - null
b:
  c: "\u202e"
  d: 1
)");
}

TEST(InputTest, SplitsOnlyAtDocumentMarks) {
  EXPECT_THAT(SplitDocuments("a: |\n  ---\n---x: 1\n--- # two\nb: 2\n---"),
              ElementsAre("a: |\n  ---\n---x: 1\n", "--- # two\nb: 2\n", "---"));
}

}  // namespace
}  // namespace berth::cli
