#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "core/engine/books.h"
#include "core/model/decisions.h"
#include "core/model/inputs.h"

namespace berth {

// The engine for one cluster: a deterministic state machine. Inputs and the time go in, and decisions come out. It
// takes no lock, reads no clock and does no I/O; a copy is an independent engine. Not thread-safe.
class Partition {
 public:
  // About a millisecond of work.
  static constexpr int64_t kSliceEffort = 100'000;

  explicit Partition(NodeOrder order = {}) : books_(std::move(order)) {}

  // Starts a stream, in place of any other. FailedPrecondition if its epoch is too old.
  absl::Status Open(const Session& session);
  // Nothing is decided while there is no stream, since nobody would hear of it.
  void Close() { deciding_ = false; }

  // For the open stream. Places nothing, but may add rejections.
  void Apply(Batch batch, Nanos now, Decisions& out);

  // Does one slice of placing and reporting. How work is sliced never changes a placement.
  void Work(Nanos now, Decisions& out, int64_t slice_effort = kSliceEffort);
  [[nodiscard]] bool HasWork(Nanos now) const;
  // When there will be work even without further input, or kNever.
  [[nodiscard]] Nanos NextDeadline() const;

  // Why a waiting ask cannot be placed now. Empty if it only awaits its turn.
  [[nodiscard]] Refusals Explain(TaskId ask) const;
  [[nodiscard]] const State& state() const { return books_.state; }

 private:
  void RemoveApplication(const std::string& name);
  void ForgetWhatSnapshotOmitted();
  [[nodiscard]] bool MayPlace() const;

  Books books_;
  Session session_;
  bool in_snapshot_ = false;
  bool deciding_ = false;
};

}  // namespace berth
