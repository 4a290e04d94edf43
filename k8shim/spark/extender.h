#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/time/time.h"
#include "k8shim/binding/outside_binder.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/spark/context.h"
#include "k8shim/spark/extender_call.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim::spark {

// Answers kube-scheduler about the pods of spark-scheduler. A call makes its pod an ask that is limited to the offered
// nodes. The room of an answer is held until the watch shows the binding, or until it lapses.
//
// A refused pod stays an ask, and so keeps its turn. If it is placed between calls, it is touched, since kube-scheduler
// tries a pod again only after some change.
class Extender final : public OutsideBinder, public GangObserver {
 public:
  using Reply = std::function<void(Answer)>;

  // How long a call waits for the watch to show its pod, and for the core. kube-scheduler gives up after five seconds.
  static constexpr absl::Duration kPatience = absl::Seconds(4);

  // `reconcile` tells the core of a pod anew.
  Extender(const Context& context, absl::Duration hold, std::function<void(const PodPtr&)> reconcile);

  // Calls `reply` once, perhaps inside this call.
  void Filter(Call call, Reply reply);
  // The waiting pod has been told `why`.
  void OnRefused(const Pod& pod, const Condition& why);
  // Whether the pod was not bound in time, and kube-scheduler has not called for it since.
  [[nodiscard]] bool HasLapsed(const Pod& pod) const;

  [[nodiscard]] bool Binds(const Pod& pod) const override;
  [[nodiscard]] const std::string* NodeOf(const Pod& pod) const override;
  PodPtr AsAsked(const PodPtr& pod) override;
  void OnPlaced(const PodPtr& pod, const std::string& node) override;

 private:
  struct Entry {
    // Of the latest call. Without one, any node will do.
    std::optional<std::vector<std::string>> offered;
    Reply reply;          // Set while a call awaits its answer.
    uint64_t call = 0;    // Tells that call's timer from earlier ones.
    std::string refusal;  // The standing answer to `offered`, if any.
    std::string node;     // Where room is held.
    uint64_t hold = 0;
    bool lapsed = false;
  };

  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;

  // Null unless it is a pod of spark-scheduler whose end OnPodChanged will hear of.
  [[nodiscard]] PodPtr FindPod(const std::string& uid) const;
  void Consider(const PodPtr& pod, Entry& entry);
  // kube-scheduler has not called for a driver if it has yet to reach it, but its turn comes first.
  void AskForOlderDrivers(const Pod& driver);
  void Hold(const std::string& uid, Entry& entry);
  void Lapse(const std::string& uid, uint64_t hold);
  void GiveUp(const std::string& uid, uint64_t call);
  [[nodiscard]] std::optional<KeyedWriter::Write> ComposeTouch(const std::string& uid) const;

  const Context context_;
  const absl::Duration hold_;
  const std::function<void(const PodPtr&)> reconcile_;
  KeyedWriter toucher_;
  absl::node_hash_map<std::string, Entry> entries_;  // By UID.
  uint64_t last_serial_ = 0;
};

}  // namespace berth::k8shim::spark
