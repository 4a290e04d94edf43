#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "core/engine/books.h"
#include "core/model/decisions.h"
#include "core/model/inputs.h"
#include "core/moves/mover.h"

namespace berth {

// The engine for one cluster: a deterministic state machine. Inputs and the time go in, and decisions come out. It
// takes no lock, reads no clock and does no I/O; a copy is an independent engine. Not thread-safe. `Reflection`, which
// every class within it befriends, is how the journal saves it.
class Partition {
 public:
  // About a millisecond of work.
  static constexpr int64_t kSliceEffort = 100'000;

  // It has no configuration yet.
  explicit Partition(PartitionOptions options = {});

  // Null means that there is no valid configuration, because of `problem`: nothing is placed or stopped meanwhile.
  // Applications stay in their queues, and those that were refused are tried again.
  void Configure(std::shared_ptr<const PartitionConfig> config, std::string problem, Nanos now);

  // Starts a stream, in place of any other. FailedPrecondition if its epoch is too old.
  absl::Status Open(const Session& session);
  // Nothing is decided while there is no stream, since nobody would hear of it. Applications still age.
  void Close() { deciding_ = false; }

  // For the open stream. Places and stops nothing.
  void Apply(Batch batch, Nanos now);

  // Does one slice of placing, preempting and reporting.
  void Work(Nanos now, int64_t slice_effort = kSliceEffort);
  [[nodiscard]] bool HasWork(Nanos now) const;
  // When there will be work even without further input, or kNever.
  [[nodiscard]] Nanos NextDeadline() const;
  // The solver's searches that are under way begin again. Until the next slice there are none.
  void RestartSearches() { mover_.RestartSearches(); }

  // What it has said since the last call. Take them after each Apply and Work, so that their order is kept.
  [[nodiscard]] Decisions TakeDecisions();
  void SetRecording(bool on) { books_.state.recording = on; }

  // Why a waiting ask cannot be placed now. Empty if it only awaits its turn.
  [[nodiscard]] Refusals Explain(TaskId ask) const;
  // The same with an ask that goes before it, if there is one, and with how often it has been refused.
  struct Explanation {
    Refusals refusals;
    Reporter::Series series;
  };
  [[nodiscard]] Explanation ExplainInFull(TaskId ask) const;
  [[nodiscard]] const State& state() const { return books_.state; }
  [[nodiscard]] const MoveState& moves() const { return mover_.state(); }
  [[nodiscard]] const NodeOrder& node_order() const { return books_.dispatcher.finder().order(); }
  [[nodiscard]] const FreeRoom& free_room() const { return books_.dispatcher.finder().room(); }
  [[nodiscard]] const Session& session() const { return books_.session; }
  [[nodiscard]] bool in_snapshot() const { return books_.in_snapshot; }
  [[nodiscard]] bool deciding() const { return deciding_; }
  [[nodiscard]] const PartitionOptions& options() const { return books_.options; }

 private:
  friend struct Reflection;

  void RemoveApplication(const std::string& name);
  void ForgetWhatSnapshotOmitted();
  [[nodiscard]] bool CouldPlace() const;
  [[nodiscard]] bool IsSettled() const;
  void Place(Effort& effort);
  // Returns whether preemption may be tried at all.
  bool SetPreemptionFloor(Effort& effort);
  void Report(Effort& effort);
  void NoteNewCause(const Waiting& waiting);

  Books books_;
  Mover mover_;
  bool deciding_ = false;
  TaskId next_in_line_;  // While placements await their answers.
};

}  // namespace berth
