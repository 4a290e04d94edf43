#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/host/host_reader.h"

namespace berth {

// Rows per visit to the engine's thread. Either takes about a millisecond.
inline constexpr size_t kRowsToCopy = 500;
inline constexpr size_t kRowsToCount = 10'000;

// Reads one partition from another thread, in pieces, between which scheduling goes on. So a row may have gone, or its
// id may stand for another, by the time that its turn comes. Callbacks run on the engine's thread while the caller
// waits; once the core is stopping they are not run.
class PartitionReader {
 public:
  using Tasks = absl::Span<const TaskId>;

  static std::vector<PartitionReader> All(HostReader& host);

  [[nodiscard]] const std::string& name() const { return name_; }
  // For callbacks only.
  [[nodiscard]] const Host::Hosted& hosted() const { return *hosted_; }
  // For a callback that did the work of so many more rows.
  void Charge(size_t rows) { rows_ += rows; }

  void Read(absl::FunctionRef<void(const State&)> read);
  // Calls `step` until it returns false.
  void Repeat(size_t rows_per_piece, absl::FunctionRef<bool(const State&)> step);

  template <typename Id, typename Row>
  std::vector<Id> Ids(NamedTable<Id, Row> State::* table) {
    std::vector<Id> ids;
    Repeat(kRowsToCount, [&](const State& state) {
      const Id next = (state.*table).FirstFrom(ids.empty() ? 0 : ids.back().index + 1);
      if (next) ids.push_back(next);
      return static_cast<bool>(next);
    });
    return ids;
  }

  // Calls `on_row(state, id)` for each of the rows. It returns tasks, and `on_task(state, task)` is called for each of
  // those before the next row.
  template <typename Id, typename Row, typename OnRow, typename OnTask>
  void VisitWithTasks(NamedTable<Id, Row> State::* table, const std::vector<Id>& ids, size_t rows_per_piece,
                      OnRow on_row, OnTask on_task) {
    size_t next_row = 0;
    std::vector<TaskId> tasks;
    size_t next_task = 0;
    Repeat(rows_per_piece, [&](const State& state) {
      if (next_task < tasks.size()) {
        if (const TaskId task = tasks[next_task++]; state.tasks.Contains(task)) on_task(state, task);
        return true;
      }
      if (next_row == ids.size()) return false;
      if (const Id id = ids[next_row++]; (state.*table).Contains(id)) {
        const Tasks listed = on_row(state, id);
        tasks.assign(listed.begin(), listed.end());
        next_task = 0;
      }
      return true;
    });
  }

  // Calls `on_row(state, id)` for each of the table's rows.
  template <typename Id, typename Row, typename OnRow>
  void VisitAll(NamedTable<Id, Row> State::* table, size_t rows_per_piece, OnRow on_row) {
    uint32_t next = 0;
    Repeat(rows_per_piece, [&](const State& state) {
      const Id id = (state.*table).FirstFrom(next);
      if (!id) return false;
      on_row(state, id);
      next = id.index + 1;
      return true;
    });
  }

  // Oldest first.
  void VisitFinished(size_t rows_per_piece, absl::FunctionRef<void(const FinishedApplication&)> visit);

 private:
  PartitionReader(HostReader& host, std::string name, const Host::Hosted& hosted)
      : host_(&host), name_(std::move(name)), hosted_(&hosted) {}

  HostReader* host_;
  std::string name_;
  const Host::Hosted* hosted_;  // A partition is never removed.
  size_t rows_ = 0;
};

}  // namespace berth
