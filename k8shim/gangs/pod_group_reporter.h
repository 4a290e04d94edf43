#pragma once

#include <string>

#include "absl/container/flat_hash_set.h"
#include "k8shim/gangs/finished_pods.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/gangs/pod_group_dialect.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim {

// Keeps the status of one kind of PodGroup true, with about one write a second for each at most. A group in which it
// has seen no pod of Berth's is only let out of Volcano's phase Pending. Not thread-safe; what it is given must outlive
// it, and it must outlive its requests.
class PodGroupReporter final : public GangObserver {
 public:
  PodGroupReporter(PodGroupKind kind, const PodGroupDialect& groups, const Gangs& gangs, FinishedPods& finished,
                   Lane& lane, Timers& timers);

  // The PodGroup with this gang id, if there is one, or its finished pods have changed.
  void Review(const std::string& id);

  void OnGangChanged(const Gang& gang) override { Review(gang.id); }
  void OnStatus(const Gang& gang, const GangStatus& /*before*/) override { Review(gang.id); }
  void OnGangGone(const Gang& gang) override { Review(gang.id); }

 private:
  std::optional<KeyedWriter::Write> Compose(const std::string& id);

  const PodGroupKind kind_;
  const PodGroupDialect& groups_;
  const Gangs& gangs_;
  FinishedPods& finished_;
  Timers& timers_;
  KeyedWriter writer_;
  absl::flat_hash_set<std::string> ours_;
  // Not every release of Volcano's CRD has one.
  bool subresource_ = true;
};

}  // namespace berth::k8shim
