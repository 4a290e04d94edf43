#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "k8shim/migration/fencing.h"
#include "k8shim/migration/move_rig.h"

namespace berth::k8shim::migration {
namespace {

using enum Quality;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

ApiResult OverBudget() {
  ApiResult result = Answered(429);
  result.causes = {"DisruptionBudget"};
  return result;
}

v1::MigrationReport LastReport(MoveRig& rig) {
  const v1::Update update = rig.rig().Heard();
  return update.migration_reports().empty() ? v1::MigrationReport() : *update.migration_reports().rbegin();
}

TestPod StartCopy(MoveRig& rig, Quality quality) {
  rig.Go(/*overlaps=*/true);
  rig.Answer("create", 201);
  TestPod copy = CopyPod(rig.TargetName(), quality);
  rig.rig().Show(copy);
  return copy;
}

// Up to the call to finish.
TestPod Pause(MoveRig& rig) {
  TestPod copy = StartCopy(rig, kLive);
  rig.Answer("copy 10.0.0.2", 200);
  rig.Answer("try evicting", 201);
  rig.Answer("pause 10.0.0.1", 200, R"({"mark": "42"})");
  return copy;
}

void StopFirst(MoveRig& rig) {
  rig.Go(/*overlaps=*/false);
  rig.Answer("try creating", 201);
  rig.Answer("evict", 201);
  rig.rig().Show(Terminating(SourcePod(kStateful)));
}

Node Unready() {
  Node node = TestNode("n1", 8);
  node.ready = false;
  return node;
}

TEST(StatelessTest, EvictsOnlyOnceTheCopyIsReadyAndThenForgetsTheObject) {
  MoveRig rig(kStateless);
  rig.Go(/*overlaps=*/true);
  EXPECT_TRUE(rig.IsMoving());
  rig.Answer("create", 201);
  rig.rig().Show(CopyPod(rig.TargetName(), kStateless, /*ready=*/false));
  rig.Rest();
  EXPECT_THAT(rig.Awaited(), IsEmpty());
  rig.rig().Show(CopyPod(rig.TargetName(), kStateless));
  rig.Answer("evict", 201);
  rig.rig().Show(Terminating(SourcePod(kStateless)));
  EXPECT_EQ(rig.Phase(), "Stopping");
  rig.rig().Delete("W");
  rig.Answer("delete w", 404);
  EXPECT_EQ(rig.Phase(), "Succeeded");
  EXPECT_EQ(LastReport(rig).step(), v1::MigrationReport::DONE);
  EXPECT_FALSE(rig.IsMoving() || rig.has_finalizer());
  rig.rig().Advance(Settings().retention);
  EXPECT_FALSE(rig.exists());
}

TEST(StatelessTest, ABudgetThatNeverAllowsItUndoesTheMoveWithThatCause) {
  MoveRig rig(kStateless);
  const TestPod copy = StartCopy(rig, kStateless);
  rig.Answer("evict", OverBudget());
  rig.rig().Advance(Settings().phase_timeout);
  rig.Answer("evict", OverBudget());
  rig.Rest();
  rig.Answer("delete " + copy.name, 200);
  rig.rig().Delete(copy.uid);
  EXPECT_EQ(rig.Phase(), "Undone");
  EXPECT_THAT(rig.Stored("message"), HasSubstr("Evicting took more than 5m. A disruption budget"));
  EXPECT_EQ(LastReport(rig).step(), v1::MigrationReport::UNDONE);

  // As after a creation that was thought lost.
  rig.rig().Show(copy);
  EXPECT_THAT(rig.Awaited(), ElementsAre("delete " + copy.name));
}

TEST(StatelessTest, AnEvictionWithoutAnAnswerIsNotUndoneWhileItMayStillTakeEffect) {
  MoveRig rig(kStateless);
  StartCopy(rig, kStateless);
  rig.Answer("evict", Unanswered());
  rig.DeleteObject();
  rig.Rest();
  EXPECT_THAT(rig.Awaited(), IsEmpty());
  rig.rig().Show(Terminating(SourcePod(kStateless)));
  EXPECT_EQ(rig.Phase(), "Stopping");
}

TEST(StatelessTest, AnObjectThatIsRemovedByForceLeavesNoCopy) {
  MoveRig rig(kStateless);
  rig.Go(/*overlaps=*/true);
  rig.Answer("create", 201);
  rig.RemoveObjectByForce();
  rig.Answer("delete " + rig.TargetName(), 200);
  EXPECT_EQ(LastReport(rig).step(), v1::MigrationReport::UNDONE);
  EXPECT_FALSE(rig.IsMoving());
}

TEST(StatelessTest, TheAnswerToAWithdrawnRequestMovesNothing) {
  MoveRig rig(kStateless);
  rig.rig().Decide("migrations {id: 'withdrawn' allocation_id: 'W' to: 'n2' overlaps: true reason: REQUESTED}");
  EXPECT_FALSE(rig.exists() || rig.IsMoving());
}

TEST(StatelessTest, ACopyOfAnOlderRevisionThatStillWaitsIsMadeAgain) {
  MoveRig rig(kStateless);
  rig.Go(/*overlaps=*/true);
  rig.Answer("create", 201);
  TestPod copy = CopyPod(rig.TargetName(), kStateless);
  copy.node.clear();
  copy.status = R"("conditions": [{"type": "PodScheduled", "status": "False"}])";
  rig.rig().Show(copy);
  rig.Revise("2");
  rig.Rest();
  rig.Answer("delete " + copy.name, 200);
  rig.rig().Delete(copy.uid);
  rig.Rest();
  EXPECT_THAT(rig.Answer("create", 201), HasSubstr(R"("berth.dev/revision":"2")"));
}

TEST(StatelessTest, TheCoresCancellationUndoesIt) {
  MoveRig rig(kStateless);
  rig.Go(/*overlaps=*/true);
  rig.Answer("create", 201);
  rig.rig().Decide("migrations {id: 'm1' state: CANCELLED message: 'The room is lost.'}");
  rig.Answer("delete " + rig.TargetName(), 200);
  EXPECT_EQ(rig.Phase(), "Undone");
  EXPECT_EQ(rig.Stored("message"), "The room is lost.");
}

TEST(StatefulTest, ACopyThatTheApiServerWouldRefuseStopsNothing) {
  MoveRig rig(kStateful);
  rig.Go(/*overlaps=*/false);
  rig.Answer("try creating", Answered(422, "no image"));
  rig.Rest();
  EXPECT_THAT(rig.Awaited(), IsEmpty());
  EXPECT_EQ(rig.Phase(), "Undone");
  EXPECT_THAT(rig.Stored("message"), HasSubstr("no image"));
}

TEST(StatefulTest, ASnapshotRepeatsTheMoveAndTheCopyKeepsTheName) {
  MoveRig rig(kStateful);
  StopFirst(rig);
  rig.Restart({Terminating(SourcePod(kStateful))});
  EXPECT_EQ(LastReport(rig).ShortDebugString(),
            R"(id: "m1" step: UNDER_WAY allocation_id: "W" to: "n2" message: "Stopping: Pod w is being stopped." )"
            R"(from: "n1" mobility { ensemble: "ns/e" workload: "w" } namespace: "ns")");
  EXPECT_THAT(rig.Awaited(), IsEmpty());
  rig.rig().Delete("W");
  rig.Answer("force w", 404);
  EXPECT_THAT(rig.Answer("create", 201), HasSubstr(R"("name":"w")"));
  rig.rig().Show(CopyPod("w", kStateful));
  EXPECT_EQ(rig.Phase(), "Succeeded");
  EXPECT_EQ(rig.Stored("pauseMilliseconds"), "1100");
}

TEST(StatefulTest, AnObjectThatVanishesFromALostNodeProvesNothingUntilSomebodyVouches) {
  for (const std::string proof : {"user", "taint", "return"}) {
    SCOPED_TRACE(proof);
    MoveRig rig(kStateful);
    StopFirst(rig);
    rig.rig().ShowNode(Unready());
    rig.rig().Delete("W");
    rig.rig().Advance(absl::Hours(2));
    EXPECT_EQ(rig.Phase(), "Fencing");
    Node node = Unready();
    if (proof == "user") rig.VouchForStop();
    if (proof == "taint") node.taints = {{.key = "node.kubernetes.io/out-of-service"}};
    if (proof == "return") {
      node.ready = true;
      node.ready_change_time = absl::ToUnixNanos(rig.rig().timers().WallTime());
    }
    rig.rig().ShowNode(node);
    if (proof == "return") {
      EXPECT_THAT(rig.Stored("message"), HasSubstr("only just become ready"));
      rig.rig().Advance(kReturnGrace + absl::Seconds(5));
    }
    EXPECT_EQ(rig.Phase(), "Starting");
  }
}

TEST(StatefulTest, TheUsersWordDoesNotCutShortAPodOnAHealthyNode) {
  MoveRig rig(kStateful);
  StopFirst(rig);
  rig.VouchForStop();
  EXPECT_THAT(rig.Awaited(), IsEmpty());
  rig.rig().ShowNode(Unready());
  EXPECT_THAT(rig.Awaited(), ElementsAre("force w"));
}

TEST(LiveTest, CommitsBetweenTheLastCopyAndTheTakeover) {
  MoveRig rig(kLive);
  const TestPod copy = Pause(rig);
  EXPECT_EQ(rig.Stored("committed"), "false");
  rig.rig().Advance(absl::Milliseconds(30));
  EXPECT_EQ(rig.Answer("finish 10.0.0.2", 200),
            R"({"migration":"M","podUID":")" + copy.uid +
                R"(","source":{"address":"10.0.0.1:80","podUID":"W"},"mark":"42"})");
  EXPECT_EQ(rig.Stored("committed"), "true");
  rig.Answer("activate 10.0.0.2", 200);
  rig.Answer("label " + copy.name + " active", 200);
  rig.Answer("label w retired", 200);
  EXPECT_EQ(rig.Stored("pauseMilliseconds"), "30");
  EXPECT_THAT(rig.Awaited(), ElementsAre("evict"));
}

TEST(LiveTest, DoesNotPauseWhileABudgetForbidsTheStop) {
  MoveRig rig(kLive);
  StartCopy(rig, kLive);
  rig.Answer("copy 10.0.0.2", 200);
  rig.Answer("try evicting", OverBudget());
  rig.Rest();
  EXPECT_THAT(rig.Awaited(), ElementsAre("copy 10.0.0.2"));
  EXPECT_THAT(rig.Stored("message"), HasSubstr("disruption budget"));
}

TEST(LiveTest, APausePastTheBoundResumesTheSourceEvenWithoutTheApiServer) {
  MoveRig rig(kLive);
  Pause(rig);
  rig.rig().shim().SetCacheBehind(true);
  rig.rig().Advance(Settings().max_pause);
  rig.Answer("finish 10.0.0.2", 200);
  rig.Answer("resume 10.0.0.1", 200);
  rig.rig().shim().SetCacheBehind(false);
  rig.Rest();
  EXPECT_EQ(rig.Phase(), "Undoing");
  EXPECT_EQ(rig.Stored("message"), "The pause took more than 2s.");
}

TEST(LiveTest, ACommitWithoutAnAnswerResumesNothingUntilItsFateIsKnown) {
  for (const bool commits : {false, true}) {
    MoveRig rig(kLive);
    Pause(rig);
    rig.LoseTouchAt("Switching", commits);
    rig.Answer("finish 10.0.0.2", 200);
    rig.rig().Advance(absl::Minutes(1));
    EXPECT_THAT(rig.Awaited(), IsEmpty());
    rig.RegainTouch();
    rig.Rest();
    EXPECT_EQ(rig.Phase(), commits ? "Switching" : "Undoing");
    EXPECT_THAT(rig.Awaited(), ElementsAre(commits ? "activate 10.0.0.2" : "resume 10.0.0.1"));
  }
}

TEST(LiveTest, ASuccessorUndoesAPauseAndInsistsOnTheResume) {
  MoveRig rig(kLive);
  const TestPod copy = Pause(rig);
  rig.Restart({SourcePod(kLive), copy});
  EXPECT_EQ(rig.Phase(), "Undoing");
  rig.Answer("resume 10.0.0.1", Unanswered());
  rig.rig().Advance(absl::Hours(1));
  EXPECT_THAT(rig.Stored("message"), HasSubstr("Undoing is held up: The call \"resume\" to pod w failed"));
  rig.Answer("resume 10.0.0.1", 200);
  EXPECT_THAT(rig.Awaited(), ElementsAre("delete " + copy.name));
}

TEST(LiveTest, AfterTheCommitALostTargetIsReplacedAndTheSourceStaysPaused) {
  MoveRig rig(kLive);
  const TestPod first = Pause(rig);
  rig.Answer("finish 10.0.0.2", 200);
  rig.DeleteObject();
  rig.rig().Delete(first.uid);
  rig.Answer("activate 10.0.0.2", Unanswered());
  rig.Rest();
  rig.Answer("delete " + first.name, 404);
  rig.Answer("create", 201);
  ASSERT_NE(rig.TargetName(), first.name);
  rig.rig().Show(CopyPod(rig.TargetName(), kLive));
  rig.Answer("copy 10.0.0.2", 200);
  rig.Answer("pause 10.0.0.1", 200, R"({"mark": "42"})");
  rig.Answer("finish 10.0.0.2", 200);
  EXPECT_THAT(rig.Awaited(), ElementsAre("activate 10.0.0.2"));
}

TEST(LiveTest, IsRefusedOnTheHostsNetwork) {
  MoveRig rig(kLive);
  TestPod source = SourcePod(kLive);
  source.spec += R"(, "hostNetwork": true)";
  rig.rig().Show(source);
  rig.Go(/*overlaps=*/true);
  EXPECT_EQ(rig.Phase(), "Refused");
  EXPECT_EQ(rig.Stored("message"), "Pod w cannot be moved live: it uses the host's network.");
  EXPECT_EQ(LastReport(rig).step(), v1::MigrationReport::UNDONE);
}

}  // namespace
}  // namespace berth::k8shim::migration
