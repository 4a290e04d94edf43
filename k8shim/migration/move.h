#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "k8shim/client/backoff.h"
#include "k8shim/migration/context.h"
#include "k8shim/migration/record.h"

namespace berth::k8shim::migration {

// Keeps one Migration object, and gives its steps their turns. A step looks at the stored record and the cache, and
// starts at most one request or call; when that has ended, the next step follows. Every change of phase is a write that
// succeeds only on the version that the step saw. Not thread-safe; it must be owned by a shared_ptr.
class Move : public std::enable_shared_from_this<Move> {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void Step(Move& move) = 0;
    // Its phase, message or target has changed.
    virtual void OnStatusChanged(Move& move, const Status& before) = 0;
    // Whether another migration has this pod as its target.
    [[nodiscard]] virtual bool IsTarget(const std::string& uid) const = 0;
  };

  // What this process has learnt in the present phase. Losing it only repeats work.
  struct Progress {
    std::string problem;
    std::string failure;  // The move cannot go on.
    absl::Time last_note_time = absl::InfinitePast();
    absl::Time next_creation_time = absl::InfinitePast();
    // Until then an eviction that got no answer may yet take effect.
    absl::Time eviction_doubt_end = absl::InfinitePast();
    std::optional<absl::Time> last_seen;  // Of the pod that must stop.
    bool rehearsed = false;
    bool evicted = false;
    bool name_taken = false;
    bool deleted = false;
    bool caught_up = false;
    // This process stored the phase Pausing, so no other will commit.
    bool owns_pause = false;
    bool may_have_committed = false;
    std::optional<std::string> mark;
    bool resumed = false;
    bool activated = false;
    bool target_labelled = false;
    bool source_labelled = false;
  };

  // What it has learnt in any phase.
  struct Memory {
    std::optional<Status> decision;  // From the core, until it is stored.
    std::string waits_because;
    std::string cancelled_because;
    std::string secret;
    std::string replacement_uid;
    std::optional<absl::Time> pause_start;
    std::optional<absl::Time> pause_end;
    bool expired = false;
  };

  // Returns whether the next step may follow at once. If not, it follows after a pause that grows.
  using Done = std::function<bool(const ApiResult&)>;

  // A record without a UID is created first. What it is given must outlive it.
  Move(const Context& context, Owner& owner, Record record);

  // From the watch.
  void OnStored(Record record);
  void OnRemoved();
  // A step follows within this time, but never inside this call.
  void Wake(absl::Duration within = absl::ZeroDuration());

  // A step does at most one of these. `Done` is not called if the phase has changed meanwhile.
  void Send(ApiRequest request, Done done);
  void Call(PodCall call, Done done);
  void Store(Status status, std::function<void(const ApiResult&)> done = nullptr);
  void Enter(Phase phase, std::string message) { Store(Entering(phase, std::move(message))); }
  void SetFinalizer(bool wanted);
  // Stores the problem as the message, unless that was done a moment ago. Returns whether it does.
  bool NoteProblem();

  [[nodiscard]] Status Entering(Phase phase, std::string message) const;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Owner& owner() const { return owner_; }
  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const Status& status() const { return record_.status; }
  // The core's decision, until that has been stored.
  [[nodiscard]] const Status& outlook() const { return memory_.decision ? *memory_.decision : record_.status; }
  // Its object is gone, or could not be created. It is brought to an end in memory, as if it were being deleted.
  [[nodiscard]] bool detached() const { return detached_; }
  [[nodiscard]] absl::Time now() const { return context_.timers.WallTime(); }
  [[nodiscard]] absl::Time first_seen() const { return first_seen_; }
  Progress& progress() { return progress_; }
  Memory& memory() { return memory_; }
  [[nodiscard]] const Memory& memory() const { return memory_; }

  // Null if it is gone or has finished.
  [[nodiscard]] PodPtr FindSource() const;
  [[nodiscard]] PodPtr FindTarget() const;

 private:
  void Turn();
  void Create();
  void Refresh();
  bool OnWritten(const ApiResult& result);
  void Adopt(Record record);
  void Detach();
  [[nodiscard]] Done InThisPhase(Done done);
  [[nodiscard]] ApiClient::Done Begin(Done done);
  void Transmit(ApiRequest request, Done done);

  const Context& context_;
  Owner& owner_;
  Record record_;
  const absl::Time first_seen_;
  Progress progress_;
  Memory memory_;
  Backoff backoff_;
  absl::Duration wake_time_ = absl::InfiniteDuration();
  absl::Duration rest_end_;
  std::optional<absl::Duration> unserved_since_;
  bool busy_ = false;
  bool stale_ = false;
  bool detached_ = false;
};

}  // namespace berth::k8shim::migration
