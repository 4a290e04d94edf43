#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim {

// Shows autoscalers the members that a gang lacks nodes for and that do not exist yet, as pods that are never bound.
// It deletes any stand-in that is not wanted, also one from an earlier run. Not thread-safe; what it is given must
// outlive it, and it must outlive its requests.
class StandIns final : public GangObserver {
 public:
  static constexpr uint32_t kMaxPerGang = 1000;
  // A gang that waits for less costs no write.
  static constexpr absl::Duration kDelay = absl::Seconds(1);

  StandIns(const Gangs& gangs, Subscriptions& subscriptions, Lane& lane, Timers& timers, std::string image);

  void OnStatus(const Gang& gang, const GangStatus& /*before*/) override;
  void OnGangGone(const Gang& gang) override { Want(gang, {}); }

 private:
  using Counts = std::map<std::string, uint32_t>;  // By group.

  struct Existing {
    std::string uid;
    bool marked = false;
  };

  void Want(const Gang& gang, Counts counts);
  bool Set(Json object);
  [[nodiscard]] std::optional<KeyedWriter::Write> Compose(const std::string& id) const;

  const Gangs& gangs_;
  const std::string image_;
  KeyedWriter writer_;
  absl::flat_hash_map<std::string, Counts> counts_;  // By gang.
  // These two by "<namespace>/<name>".
  absl::flat_hash_map<std::string, Seat> wanted_;
  absl::flat_hash_map<std::string, Existing> existing_;
};

}  // namespace berth::k8shim
