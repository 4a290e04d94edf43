#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "core/engine/partition.h"
#include "core/whatif/question.h"

namespace berth::whatif {

// Runs a copy of a partition ahead, as the shim of a cluster in which nothing else happens: every placement succeeds,
// and whatever is stopped ends at once. Tasks keep their first id here, even when a replacement has taken over.
class Future {
 public:
  // The copy must be deciding, and outlive this. Each slice of work is taken from `slices_left`.
  Future(Partition& copy, Nanos now, int& slices_left);

  void Configure(std::shared_ptr<const PartitionConfig> config);
  void Apply(Batch batch);
  // An ask like the allocation, with an id of its own. Apply it together with the allocation's release.
  [[nodiscard]] TaskSpec ReplacementFor(TaskId allocation);

  // Until nothing more happens within `span`. OutOfRange if the slices run out.
  absl::Status Play(Nanos span);

  // Of the tasks that have started, or have been evicted or moved.
  [[nodiscard]] const absl::node_hash_map<std::string, Fate>& changed() const { return changed_; }
  // Of any task. The outcome is kNone for one that has ended by itself.
  [[nodiscard]] Fate FateOf(const std::string& id) const;
  // For a task that waits: what its owner is told.
  [[nodiscard]] const Refusals& CauseFor(const std::string& id);
  [[nodiscard]] const State& state() const { return copy_.state(); }

 private:
  // What asks that are refused alike have in common.
  using Likeness = std::tuple<ShapeId, AccountId, ApplicationId, GroupId, Role, int32_t, TaskId>;

  absl::Status Settle();
  void Listen();
  void NotePlacement(const Placement& placement);
  void NoteDisruption(const Disruption& disruption);
  // These two return whether there was anything to do.
  bool EndWhatIsLeaving();
  bool CarryOutMoves();
  // False if nothing is due until then.
  bool AdvanceClock(Nanos until);

  [[nodiscard]] const std::string& FirstId(const std::string& id) const;
  [[nodiscard]] TaskId Find(const std::string& first_id) const;
  [[nodiscard]] Fate Describe(TaskId id) const;
  Fate& Change(TaskId id, Outcome outcome);

  Partition& copy_;
  const Nanos start_;
  Nanos now_;
  int& slices_left_;
  bool room_was_freed_ = false;
  std::vector<Confirmation> unconfirmed_;
  std::vector<std::string> leaving_;
  std::vector<std::string> finished_moves_;
  absl::flat_hash_set<std::string> preempting_asks_;
  absl::flat_hash_set<std::string> preempting_gangs_;
  absl::flat_hash_map<std::string, std::string> first_ids_;   // By a replacement's id.
  absl::flat_hash_map<std::string, std::string> latest_ids_;  // The reverse.
  absl::node_hash_map<std::string, Fate> changed_;
  absl::flat_hash_map<std::string, std::shared_ptr<const Refusals>> told_;
  std::map<Likeness, Refusals> causes_;
};

}  // namespace berth::whatif
