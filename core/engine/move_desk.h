#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "core/model/state.h"

namespace berth {

// What the books note for the mover, which reads it between their steps.
struct MoveDesk {
  std::map<std::string, std::set<TaskId>> copies;  // The tasks that name each ensemble.
  std::set<std::string> changed_ensembles;         // Whose copies have.
  IdSet<TaskId> owned_allocations;
  IdSet<TaskId> owned_asks;
  std::map<TaskId, Refusal> detained;  // Asks that are kept out of the backlog while room is made for them.
  uint64_t node_version = 0;           // Grows when a node comes, goes or is edited.
  uint64_t version = 0;                // Grows with any change.

  void Note(TaskId id, const Task& task, bool entered) {
    if (!task.mobility) return;
    const std::string& ensemble = task.mobility->ensemble;
    if (ensemble.empty()) {
      IdSet<TaskId>& owned = task.node ? owned_allocations : owned_asks;
      return entered ? owned.Insert(id) : owned.Erase(id);
    }
    changed_ensembles.insert(ensemble);
    if (entered) {
      copies[ensemble].insert(id);
    } else if (copies[ensemble].erase(id); copies[ensemble].empty()) {
      copies.erase(ensemble);
    }
  }
};

}  // namespace berth
