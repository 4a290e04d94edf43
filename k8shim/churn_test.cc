#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "k8shim/metrics.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {
namespace {

using ::testing::Each;
using ::testing::EndsWith;
using ::testing::SizeIs;

constexpr int kPodsAtATime = 50;

class ChurnTest : public ::testing::Test, protected Rig {
 protected:
  ChurnTest() {
    ShowNode(TestNode("n1", kPodsAtATime));
    Start();
  }

  // Each pod is an application with a user and a queue of its own. All wait, and half are bound before they go.
  void RunRound() {
    std::vector<TestPod> pods;
    std::string asks;
    for (int i = 0; i < kPodsAtATime; ++i) {
      const std::string id = absl::StrCat(++last_pod_);
      pods.push_back(
          {.name = "p" + id,
           .uid = "P" + id,
           .metadata = absl::StrCat(R"("labels": {"berth.dev/application": "a)", id, R"(", "queue": "root.q)", id,
                                    R"(", "yunikorn.apache.org/username": "u)", id, "\"}")});
      Show(pods.back());
      absl::StrAppend(&asks, " ask_ids: 'P", id, "'");
    }
    Decide("waiting {message: 'x'" + asks + "}");
    Serve();
    for (int repeats : {1, 2}) Decide(absl::StrCat("waiting {message: 'x' repeats: ", repeats, asks, "}"));
    Serve();
    for (TestPod& pod : std::span(pods).first(kPodsAtATime / 2)) {
      Place(pod.uid, "n1");
      Answer("bind " + pod.name + " to n1", Answered(201));
      pod.node = "n1";
      Show(pod);
    }
    Serve();
    for (const TestPod& pod : pods) Delete(pod.uid);
    Told();
    Heard();
  }

  void Serve() {
    for (int step = 0; step < 3; ++step) {
      Advance(absl::Milliseconds(200));
      while (!Requests().empty()) Answer(Requests().front(), Answered(++status_writes_ % 3 == 0 ? 409 : 200));
    }
  }

  Lines Series(absl::string_view prefix) {
    MetricsPage page;
    AddMetrics(shim(), page);
    Lines lines = absl::StrSplit(page.Response().body, '\n');
    std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(std::string(prefix)); });
    return lines;
  }

  static size_t HeapInUse() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

  int last_pod_ = 0;
  int status_writes_ = 0;
};

TEST_F(ChurnTest, StateAndBacklogStayFlatWhileAThirdOfStatusWritesConflict) {
  // Long enough for every timer that outlasts a pod to have fired.
  for (int round = 0; round < 100; ++round) RunRound();
  const size_t heap = HeapInUse();
  const size_t tasks = pending_tasks();
  const size_t series = Series("berth_").size();

  for (int round = 0; round < 400; ++round) RunRound();
  EXPECT_GT(status_writes_, last_pod_);
  // A leak of ten bytes a pod would show.
  EXPECT_LT(HeapInUse(), heap + size_t{10} * 400 * kPodsAtATime);
  EXPECT_LT(pending_tasks(), tasks + kPodsAtATime);
  EXPECT_THAT(Series("berth_"), SizeIs(series));
  EXPECT_THAT(Series("berth_k8shim_pods"), ::testing::AllOf(SizeIs(5), Each(EndsWith(" 0"))));

  Advance(absl::Minutes(2));
  EXPECT_THAT(Series("berth_k8shim_backlog"), ::testing::AllOf(SizeIs(4), Each(EndsWith(" 0"))));
  EXPECT_EQ(pending_tasks(), 0);
}

}  // namespace
}  // namespace berth::k8shim
