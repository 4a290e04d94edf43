#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "k8shim/gangs/task_group_dialect.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim {

// Deletes the placeholder pods that YuniKorn has left. If an application's are all bound, they are members of its gang,
// so each leaves a slot on its node. Otherwise they leave nothing, and the gang waits for its room as a whole. Not
// thread-safe; what it is given must outlive it, and it must outlive its requests.
class Placeholders final : public GangObserver {
 public:
  Placeholders(const Cache& cache, Gangs& gangs, TaskGroupDialect& dialect, Lane& lane, Timers& timers);

  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnStatus(const Gang& gang, const GangStatus& /*before*/) override;

 private:
  // The UIDs of one application's.
  struct Left {
    absl::flat_hash_set<std::string> bound;
    absl::flat_hash_set<std::string> unbound;
  };

  void Add(const Pod& pod);
  void Review(const std::string& application);
  [[nodiscard]] std::optional<KeyedWriter::Write> Compose(const std::string& uid) const;

  const Cache& cache_;
  Gangs& gangs_;
  TaskGroupDialect& dialect_;
  KeyedWriter writer_;
  absl::flat_hash_map<std::string, Left> left_;  // By application.
  // The applications whose placeholders have been looked at since the core first described their gang.
  absl::flat_hash_set<std::string> heard_;
};

}  // namespace berth::k8shim
