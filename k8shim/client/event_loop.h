#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"

namespace berth {

// Runs callbacks one at a time, on the thread that calls Run. Post and Stop are safe on any thread. Everything else,
// and every object built on the loop, belongs to the loop's thread, or to its owner while the loop is not running.
// The loop must outlive those objects.
class EventLoop {
 public:
  using Task = std::function<void()>;
  using TimerId = uint64_t;  // Never 0, and never reused.

  EventLoop();
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  // Returns after Stop, even one that came first. It may then be called again.
  void Run();
  void Stop();

  // Runs `task` soon, in the order posted, and never inside this call. A task posted from the loop runs after the I/O
  // that is now being handled, which suits flushing a batch.
  void Post(Task task);

  // Runs `task` once, no sooner than `delay` from now. Timer, below, cancels by itself.
  TimerId After(absl::Duration delay, Task task);
  // Does nothing if the timer has run or was cancelled.
  void Cancel(TimerId timer);

  // Monotonic time, since an arbitrary start.
  [[nodiscard]] static absl::Duration Now();

  // Calls `ready` whenever `fd` is ready for what is wanted, or has failed; a call may be spurious. Watching a
  // descriptor again replaces the earlier wish. Unwatch it before closing it.
  struct Readiness {
    bool read = false;
    bool write = false;
  };
  void Watch(int fd, Readiness wanted, std::function<void(Readiness)> ready);
  void Unwatch(int fd);

  // Changes the count of answers on their way. While there are many, an idle loop lets about a quarter of them gather
  // before it reads them, since waking for each costs as much as handling it. Tasks and timers are not delayed.
  void CountAwaited(int change) { awaited_ += change; }
  // Tells it how long one took.
  void NoteAnswerTime(absl::Duration time);

 private:
  void Wake() const;
  [[nodiscard]] int GatheringMilliseconds() const;
  void HandleIo(absl::Duration patience);
  void RunDueTimers();
  // False if the loop should stop.
  bool RunPosted();
  absl::Duration Patience();

  int epoll_fd_;
  int wake_fd_;
  int awaited_ = 0;
  double answer_milliseconds_ = 0;  // A moving average.
  absl::flat_hash_map<int, std::function<void(Readiness)>> watched_;

  TimerId last_timer_ = 0;
  std::map<std::pair<absl::Duration, TimerId>, Task> timers_;
  absl::flat_hash_map<TimerId, absl::Duration> timer_due_;

  std::mutex mutex_;  // Guards the members below.
  std::vector<Task> posted_;
  bool stopping_ = false;
  bool sleeping_ = false;
};

// At most one pending task, which is cancelled with its owner. The task may restart or destroy its timer.
class Timer {
 public:
  explicit Timer(EventLoop& loop) : loop_(loop) {}
  ~Timer() { Cancel(); }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  // Replaces the pending task, if any.
  void Start(absl::Duration delay, EventLoop::Task task);
  void Cancel();
  [[nodiscard]] bool pending() const { return id_ != 0; }

 private:
  EventLoop& loop_;
  EventLoop::TimerId id_ = 0;
};

}  // namespace berth
