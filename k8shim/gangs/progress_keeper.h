#pragma once

#include <string>

#include "k8shim/gangs/gangs.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim {

// Stores on one bound member how many of a gang's members have finished and how many slots have timed out, and reads
// that back, so that a restart does not hold their room again. Not thread-safe; what it is given must outlive it, and
// it must outlive its requests.
class ProgressKeeper final : public GangObserver {
 public:
  ProgressKeeper(Gangs& gangs, Lane& lane, Timers& timers);

  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnGangChanged(const Gang& gang) override;
  void OnStatus(const Gang& gang, const GangStatus& /*before*/) override { OnGangChanged(gang); }

 private:
  [[nodiscard]] std::optional<KeyedWriter::Write> Compose(const std::string& id) const;

  Gangs& gangs_;
  KeyedWriter writer_;
};

}  // namespace berth::k8shim
