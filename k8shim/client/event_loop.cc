#include "k8shim/client/event_loop.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "common/check.h"

namespace berth {
namespace {

constexpr absl::Duration kLongestSleep = absl::Hours(1);
constexpr int kEventsPerTurn = 128;
constexpr int kLongestGatheringMilliseconds = 16;
constexpr double kAnswersAveraged = 32;

}  // namespace

EventLoop::EventLoop() : epoll_fd_(epoll_create1(EPOLL_CLOEXEC)), wake_fd_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  Check(epoll_fd_ >= 0 && wake_fd_ >= 0, "descriptors are available at start");
  Watch(wake_fd_, {.read = true}, [this](Readiness) {
    eventfd_t count = 0;
    eventfd_read(wake_fd_, &count);
  });
}

EventLoop::~EventLoop() {
  close(wake_fd_);
  close(epoll_fd_);
}

void EventLoop::Run() {
  while (RunPosted()) {
    HandleIo(Patience());
    RunDueTimers();
  }
}

void EventLoop::Stop() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  Wake();
}

void EventLoop::Post(Task task) {
  const std::scoped_lock lock(mutex_);
  posted_.push_back(std::move(task));
  if (std::exchange(sleeping_, false)) Wake();
}

EventLoop::TimerId EventLoop::After(absl::Duration delay, Task task) {
  const absl::Duration due = Now() + std::max(delay, absl::ZeroDuration());
  timers_.emplace(std::pair(due, ++last_timer_), std::move(task));
  timer_due_.emplace(last_timer_, due);
  return last_timer_;
}

void EventLoop::Cancel(TimerId timer) {
  // The task is destroyed only once the tables are whole again, since what it owns may cancel other timers.
  if (const auto due = timer_due_.extract(timer)) const auto task = timers_.extract({due.mapped(), timer});
}

absl::Duration EventLoop::Now() { return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch()); }

void EventLoop::Watch(int fd, Readiness wanted, std::function<void(Readiness)> ready) {
  epoll_event event = {.events = (wanted.read ? EPOLLIN : 0U) | (wanted.write ? EPOLLOUT : 0U), .data = {.fd = fd}};
  const bool is_new = watched_.insert_or_assign(fd, std::move(ready)).second;
  // A descriptor that was closed and reopened has left the kernel's set.
  if (is_new || epoll_ctl(epoll_fd_, EPOLL_CTL_MOD, fd, &event) != 0) epoll_ctl(epoll_fd_, EPOLL_CTL_ADD, fd, &event);
}

void EventLoop::Unwatch(int fd) {
  if (watched_.erase(fd) > 0) epoll_ctl(epoll_fd_, EPOLL_CTL_DEL, fd, nullptr);
}

void EventLoop::NoteAnswerTime(absl::Duration time) {
  answer_milliseconds_ += (absl::ToDoubleMilliseconds(time) - answer_milliseconds_) / kAnswersAveraged;
}

// A fast server is hardly waited for, and neither are a few slow requests.
int EventLoop::GatheringMilliseconds() const {
  return std::min(static_cast<int>(std::min<double>(answer_milliseconds_, awaited_) / 4),
                  kLongestGatheringMilliseconds);
}

void EventLoop::Wake() const { eventfd_write(wake_fd_, 1); }

absl::Duration EventLoop::Patience() {
  const absl::Duration until_timer = timers_.empty() ? kLongestSleep : timers_.begin()->first.first - Now();
  const std::scoped_lock lock(mutex_);
  sleeping_ = posted_.empty() && until_timer > absl::ZeroDuration();
  return sleeping_ ? std::min(until_timer, kLongestSleep) : absl::ZeroDuration();
}

void EventLoop::HandleIo(absl::Duration patience) {
  std::array<epoll_event, kEventsPerTurn> events;
  const auto wait = [&](int timeout) { return epoll_wait(epoll_fd_, events.data(), kEventsPerTurn, timeout); };
  const auto milliseconds = static_cast<int>(absl::ToInt64Milliseconds(absl::Ceil(patience, absl::Milliseconds(1))));
  const int delay = std::min(GatheringMilliseconds(), milliseconds);
  int count = wait(delay > 0 ? 0 : milliseconds);
  if (count == 0 && delay > 0) {
    pollfd wake = {.fd = wake_fd_, .events = POLLIN};
    poll(&wake, 1, delay);
    count = wait(milliseconds - delay);
  }
  {
    const std::scoped_lock lock(mutex_);
    sleeping_ = false;
  }
  for (int i = 0; i < count; ++i) {
    const epoll_event event = events.at(i);
    const int fd = event.data.fd;
    const auto found = watched_.find(fd);
    if (found == watched_.end()) continue;
    const auto ready = found->second;  // A copy, since the call may unwatch.
    ready({.read = (event.events & (EPOLLIN | EPOLLHUP | EPOLLERR)) != 0,
           .write = (event.events & (EPOLLOUT | EPOLLERR)) != 0});
  }
}

void EventLoop::RunDueTimers() {
  // Timers that these ones start wait for the next turn, so that I/O is never starved.
  const std::pair last(Now(), last_timer_);
  while (!timers_.empty() && timers_.begin()->first <= last) {
    const auto timer = timers_.extract(timers_.begin());
    timer_due_.erase(timer.key().second);
    timer.mapped()();
  }
}

bool EventLoop::RunPosted() {
  std::vector<Task> tasks;
  bool stop = false;
  {
    const std::scoped_lock lock(mutex_);
    tasks.swap(posted_);
    stop = std::exchange(stopping_, false);
  }
  for (const Task& task : tasks) task();
  return !stop;
}

void Timer::Start(absl::Duration delay, EventLoop::Task task) {
  Cancel();
  id_ = loop_.After(delay, [this, task = std::move(task)] {
    id_ = 0;
    task();
  });
}

void Timer::Cancel() {
  if (id_ != 0) loop_.Cancel(std::exchange(id_, 0));
}

}  // namespace berth
