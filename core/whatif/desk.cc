#include "core/whatif/desk.h"

#include <unistd.h>

#include <chrono>
#include <future>
#include <tuple>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/rpc/item_reader.h"
#include "core/whatif/forecast.h"
#include "core/whatif/wire.h"

namespace berth::whatif {
namespace {

constexpr std::chrono::seconds kKeepCopiesFor(30);
constexpr Nanos kLongestWait = kSecond;

Nanos SteadyNow() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// So that scheduling goes first when processors are short. It takes a thread, since a priority cannot be raised again.
template <typename Work>
auto AtLowPriority(Work work) {
  constexpr int kNiceness = 10;
  return std::async(std::launch::async,
                    [&] {
                      std::ignore = nice(kNiceness);  // On Linux, of this thread alone.
                      return work();
                    })
      .get();
}

absl::Status CheckCanDecide(const Host::Hosted& hosted) {
  if (hosted.partition.session().epoch != 0 && hosted.peer == nullptr)
    return absl::UnavailableError(absl::StrCat("partition ", hosted.name, ": its shim is not connected"));
  if (hosted.partition.in_snapshot())
    return absl::UnavailableError(absl::StrCat("partition ", hosted.name, ": its shim is still sending the cluster"));
  return absl::OkStatus();
}

}  // namespace

struct Desk::Workspace {
  Partition copy;
  Partition spare;
  Nanos now = 0;  // The engine's, when the copy was made.
  Nanos pause = 0;
};

Desk::Desk(HostReader& reader) : reader_(reader), janitor_([this](const std::stop_token& stop) { FreeUnused(stop); }) {}

Desk::~Desk() = default;

absl::Status Desk::Ask(const v1::WhatIfQuestion& asked, v1::WhatIfAnswer& out) {
  if (const size_t bytes = asked.ByteSizeLong(); bytes > kMaxQuestionBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the question: ", bytes, " bytes is over the limit of ", kMaxQuestionBytes));
  }
  std::unique_ptr<Workspace> workspace = Borrow();
  if (workspace == nullptr)
    return absl::ResourceExhaustedError(absl::StrCat(kMaxAtOnce, " questions are being answered; try again shortly"));
  const absl::Cleanup give_back = [&] { GiveBack(std::move(workspace)); };
  return Work(asked, *workspace, out);
}

absl::Status Desk::Work(const v1::WhatIfQuestion& asked, Workspace& workspace, v1::WhatIfAnswer& out) {
  const std::string partition = asked.partition().empty() ? "default" : Shorten(asked.partition());
  std::vector<std::string> notes;
  const absl::StatusOr<Question> question = DecodeQuestion(asked, partition, notes);
  if (!question.ok()) return question.status();
  if (absl::Status copied = Copy(partition, workspace); !copied.ok()) return copied;
  // A partition without a shim decides only during a call.
  if (workspace.copy.session().epoch == 0) workspace.copy.Open({}).IgnoreError();
  absl::StatusOr<Answer> answer =
      AtLowPriority([&] { return Forecast(*question, workspace.copy, workspace.spare, workspace.now); });
  if (!answer.ok()) return answer.status();
  answer->notes.insert(answer->notes.begin(), notes.begin(), notes.end());
  out = EncodeAnswer(*question, *std::move(answer));
  out.set_pause(workspace.pause);
  return absl::OkStatus();
}

absl::Status Desk::Copy(const std::string& partition, Workspace& workspace) {
  const std::scoped_lock lock(copying_);
  const Nanos wait = allowance_.Wait(SteadyNow());
  if (wait > kLongestWait) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "questions have had their share of the scheduler's time; try again in ", (wait / kSecond) + 1, " s"));
  }
  std::this_thread::sleep_for(std::chrono::nanoseconds(wait));
  absl::Status status;
  workspace.pause = 0;
  const bool read = reader_.Read([&](const Host& host) {
    const auto hosted = host.partitions().find(partition);
    status = hosted == host.partitions().end()
                 ? absl::NotFoundError(absl::StrCat("there is no partition \"", partition, "\""))
                 : CheckCanDecide(hosted->second);
    if (!status.ok()) return;
    const Nanos start = SteadyNow();
    workspace.copy = hosted->second.partition;
    workspace.now = host.now();
    workspace.pause = SteadyNow() - start;
  });
  allowance_.Spend(workspace.pause, SteadyNow());
  return read ? status : absl::UnavailableError("the core is stopping");
}

std::unique_ptr<Desk::Workspace> Desk::Borrow() {
  const std::scoped_lock lock(mutex_);
  if (borrowed_ == kMaxAtOnce) return nullptr;
  ++borrowed_;
  if (unused_.empty()) return std::make_unique<Workspace>();
  std::unique_ptr<Workspace> workspace = std::move(unused_.back());
  unused_.pop_back();
  return workspace;
}

void Desk::GiveBack(std::unique_ptr<Workspace> workspace) {
  const std::scoped_lock lock(mutex_);
  --borrowed_;
  ++returns_;
  unused_.push_back(std::move(workspace));
  returned_.notify_one();
}

void Desk::FreeUnused(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() && returned_.wait(lock, stop, [&] { return !unused_.empty(); })) {
    const uint64_t seen = returns_;
    if (returned_.wait_for(lock, stop, kKeepCopiesFor, [&] { return returns_ != seen; })) continue;
    std::vector<std::unique_ptr<Workspace>> freed = std::exchange(unused_, {});
    lock.unlock();
    freed.clear();
    lock.lock();
  }
}

}  // namespace berth::whatif
