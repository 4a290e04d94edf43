#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "common/histogram.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/extension.h"
#include "k8shim/migration/move.h"
#include "k8shim/migration/protocol.h"
#include "k8shim/migration/secrets.h"

namespace berth::k8shim::migration {

// All the migrations: hands each the news that concerns it, and tells the core and the pods' events of its steps. Not
// thread-safe; what it is given must outlive it.
class Moves final : public Extension, private Move::Owner {
 public:
  static constexpr size_t kMaxUnfinished = 1000;
  static constexpr size_t kMaxFinished = 1000;

  struct Counts {
    std::map<std::pair<Method, Phase>, uint64_t> finished;
    Histogram live_pauses;
  };

  Moves(const Context& context, EventWriter& events) : context_(context), events_(events), secrets_(context) {}

  // `on_available` hears of each time that the objects have been listed.
  Subscription Subscribe(std::function<void()> on_available);

  [[nodiscard]] bool IsMoving(const std::string& ensemble, const std::string& workload) const;
  [[nodiscard]] size_t unfinished_count() const { return unfinished_.size(); }
  [[nodiscard]] const Counts& counts() const { return counts_; }

  void OnStreamOpened(UpdateWriter& writer) override;
  void OnStreamClosed() override { writer_ = nullptr; }
  void OnDecisions(const v1::Decisions& decisions) override;
  void OnMobilePodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnNodeChanged(const std::string& name) override;

 private:
  using MovePtr = std::shared_ptr<Move>;

  void Step(Move& move) override;
  void OnStatusChanged(Move& move, const Status& before) override;
  [[nodiscard]] bool IsTarget(const std::string& uid) const override;

  [[nodiscard]] bool IsStored(const Move& move) const;
  bool Set(Json object);
  void Remove(const std::string& key);
  MovePtr Add(Record record);
  void NoteFinished(Move& move);
  void Begin(const CoreWord& word, MovePtr move);
  void Decline(const Record& record, Status status, const std::string& why);
  void Tell(Move& move);
  void Announce(const std::string& space, const Status& status);
  void PostHeldEvents();
  void NoteMoving(const Status& status);

  const Context& context_;
  EventWriter& events_;
  Secrets secrets_;
  UpdateWriter* writer_ = nullptr;
  std::string unavailable_because_ = "they have not been listed yet";
  // By "<namespace>/<name>". An unfinished move outlives its object, so it may be missing here.
  std::map<std::string, MovePtr> stored_;
  std::vector<MovePtr> unfinished_;
  std::set<std::pair<absl::Time, std::string>> finished_;
  std::vector<Event> held_events_;
  Counts counts_;
};

}  // namespace berth::k8shim::migration
