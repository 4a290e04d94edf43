#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/reflection.h"
#include "common/flags.h"
#include "common/host_port.h"
#include "common/logging.h"
#include "common/stop_signals.h"

ABSL_FLAG(std::string, scheduler_name, "berth", "The name to answer to.");
ABSL_FLAG(int, max_in_flight, 4, "A number.");
ABSL_FLAG(bool, leader_elect, false, "A switch.");
ABSL_FLAG(berth::HostPort, http, (berth::HostPort{"127.0.0.1", 80}), "An address.");

namespace berth {
namespace {

using ::testing::ExitedWithCode;
using ::testing::HasSubstr;
using ::testing::Not;

absl::Status Set(std::vector<const char*> words) {
  words.insert(words.begin(), "program");
  return SetFlags(static_cast<int>(words.size()), words.data());
}

void Start(const char* word) {
  const std::vector<const char*> words = {"/bin/program", word};
  ParseFlagsOrExit(2, words.data(), "Does things.");
}

TEST(FlagsTest, ReadsEachForm) {
  const absl::FlagSaver saver;
  ASSERT_TRUE(Set({"--scheduler-name=a_b=c", "--leader-elect", "--max-in-flight", "-3", "--http", "[::1]:0"}).ok());
  EXPECT_EQ(absl::GetFlag(FLAGS_scheduler_name), "a_b=c");
  EXPECT_TRUE(absl::GetFlag(FLAGS_leader_elect));
  EXPECT_EQ(absl::GetFlag(FLAGS_max_in_flight), -3);
  EXPECT_EQ(absl::GetFlag(FLAGS_http), (HostPort{"::1", 0}));
  ASSERT_TRUE(Set({"--leader-elect=false"}).ok());
  EXPECT_FALSE(absl::GetFlag(FLAGS_leader_elect));
}

TEST(FlagsTest, NamesMistakesAsTyped) {
  const absl::FlagSaver saver;
  const std::vector<std::pair<std::vector<const char*>, const char*>> cases = {
      {{"--no-such=1"}, R"(unknown flag "--no-such")"},
      {{"--flagfile=x"}, R"(unknown flag "--flagfile")"},
      {{"--scheduler_name=x"}, R"(unknown flag "--scheduler_name"; did you mean --scheduler-name?)"},
      {{"-http=x"}, R"(unknown flag "-http"; did you mean --http?)"},
      {{"--leader-elect", "false"}, R"(unexpected argument "false")"},
      {{"--scheduler-name"}, "--scheduler-name needs a value"},
      {{"--scheduler-name", "--leader-elect"}, "--scheduler-name needs a value"},
      {{"--max-in-flight=99999999999"}, R"(bad value "99999999999" for --max-in-flight)"},
      {{"--log-level=loud"}, R"(bad value "loud" for --log-level: expected debug, info, warning or error)"},
  };
  for (const auto& [words, want] : cases) EXPECT_EQ(Set(words).message(), want);
}

TEST(FlagsTest, HelpUsesHyphens) {
  EXPECT_THAT(DescribeFlags(), HasSubstr("--scheduler-name VALUE  (default: berth)\n      The name to answer to.\n"));
  EXPECT_THAT(DescribeFlags(), Not(HasSubstr("_")));
}

TEST(FlagsDeathTest, ExitCodes) {
  EXPECT_EXIT(Start("--help"), ExitedWithCode(0), "");
  EXPECT_EXIT(Start("--what"), ExitedWithCode(2), "^program: unknown flag \"--what\"");
}

TEST(LoggingTest, ObeysTheLevelAndWritesOneLine) {
  const absl::FlagSaver saver;
  ASSERT_TRUE(Set({"--log-level=warning"}).ok());
  InitLogging("program");
  testing::internal::CaptureStderr();
  LogInfo("hidden");
  LogWarning("pod %s", "{}%n\nerror forged");
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex("[-0-9T:.]+Z warning program: pod \\{\\}%n\\\\nerror forged\n"));
}

TEST(StopSignalsTest, TellsARequestFromASignal) {
  StopSignals stop;
  const std::jthread requester([&] { stop.RequestStop(); });
  EXPECT_EQ(stop.Wait(), StopCause::kRequest);
  kill(getpid(), SIGPIPE);
  kill(getpid(), SIGINT);
  kill(getpid(), SIGTERM);
  EXPECT_EQ(stop.Wait(), StopCause::kSignal);
}

}  // namespace
}  // namespace berth
