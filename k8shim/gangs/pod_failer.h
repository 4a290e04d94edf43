#pragma once

#include <string>

#include "k8shim/gangs/gangs.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim {

// Gives the waiting members of a gang that has failed the phase Failed, as YuniKorn does. Not thread-safe; what it is
// given must outlive it, and it must outlive its requests.
class PodFailer final : public GangObserver {
 public:
  PodFailer(const Cache& cache, const Gangs& gangs, Lane& lane, Timers& timers);

  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnStatus(const Gang& gang, const GangStatus& before) override;

 private:
  [[nodiscard]] bool MustFail(const PodPtr& pod) const;
  [[nodiscard]] std::optional<KeyedWriter::Write> Compose(const std::string& uid) const;

  const Cache& cache_;
  const Gangs& gangs_;
  KeyedWriter writer_;
};

}  // namespace berth::k8shim
