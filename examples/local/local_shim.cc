#include "examples/local/local_shim.h"

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/logging.h"
#include "examples/local/process.h"
#include "shimlib/update_writer.h"

namespace berth::local {
namespace {

int64_t Now() { return absl::GetCurrentTimeNanos(); }

bool NeverFits(const v1::Waiting& waiting) {
  return std::ranges::any_of(waiting.refusals(), [](const auto& it) { return it.rule() == v1::Refusal::NEVER_FITS; });
}

}  // namespace

// An id is never reused, not even by a later process.
LocalShim::LocalShim(Options options, CoreStream::Executor executor, std::function<void(bool)> on_done)
    : options_(std::move(options)), executor_(std::move(executor)), on_done_(std::move(on_done)), last_id_(Now()) {}

void LocalShim::Load(const JobFile& file) {
  capacity_ = file.capacity;
  capacity_.emplace("cpu", absl::StrCat(std::thread::hardware_concurrency()));
  queues_ = file.queues;
  TellMachine();
  for (const Job& job : file.jobs) {
    const auto [entry, is_new] = runs_.try_emplace(job.name, Run{.job = job, .left = job.count});
    if (!is_new) continue;
    Run& run = entry->second;
    if (job.delay <= absl::ZeroDuration()) {
      Submit(run);
    } else {
      executor_.after(job.delay, [this, &run] { Submit(run); });
    }
  }
  CheckDone();
}

void LocalShim::Submit(Run& run) {
  if (stopping_) return;
  run.create_time = Now();
  Tell(run);
  for (int32_t index = 0; index < run.job.count; ++index) AddTask(run, index);
}

void LocalShim::AddTask(Run& run, int32_t index) {
  const std::string id = absl::StrCat(++last_id_);
  Tell(id, tasks_[id] = {.run = &run, .index = index});
}

void LocalShim::OnStreamOpened(UpdateWriter& writer) {
  writer_ = &writer;
  TellMachine();
  for (const auto& [name, run] : runs_) {
    if (run.create_time != 0 && run.left > 0) Tell(run);
  }
  for (const auto& [id, task] : tasks_) Tell(id, task);
}

void LocalShim::TellMachine() {
  if (writer_ == nullptr) return;
  v1::Configuration configuration;
  configuration.set_queues_yaml(queues_);
  writer_->Add(std::move(configuration));
  v1::Node node;
  node.set_name(options_.node);
  node.mutable_capacity()->insert(capacity_.begin(), capacity_.end());
  writer_->Add(std::move(node));
}

void LocalShim::Tell(const Run& run) {
  if (writer_ == nullptr) return;
  const Job& job = run.job;
  v1::Application application;
  application.set_id(job.name);
  application.set_user(options_.user);
  application.set_create_time(run.create_time);
  application.set_queue(job.queue);
  application.set_recorded_queue(run.recorded_queue);
  writer_->Add(std::move(application));
  if (!job.gang) return;
  v1::Gang gang;
  gang.set_id(job.name);
  gang.set_application(job.name);
  gang.set_priority(job.priority);
  gang.set_create_time(run.create_time);
  gang.set_start_time(run.gang_start_time);
  v1::GangGroup& group = *gang.add_groups();
  group.set_min(job.count);
  group.set_finished(job.count - run.left);
  writer_->Add(std::move(gang));
}

void LocalShim::Tell(const std::string& id, const Task& task) {
  if (writer_ == nullptr) return;
  const Job& job = task.run->job;
  const auto describe = [&](auto work) {
    work.set_id(id);
    work.set_name(task.name());
    work.set_application(job.name);
    work.set_priority(job.priority);
    work.set_create_time(task.run->create_time + task.index);
    work.mutable_resources()->insert(job.resources.begin(), job.resources.end());
    if (job.gang) work.set_gang(job.name);
    return work;
  };
  if (task.pid == 0) {
    v1::Ask ask = describe(v1::Ask());
    ask.set_reserved_node(task.reserved_node);
    writer_->Add(std::move(ask));
  } else {
    v1::Allocation allocation = describe(v1::Allocation());
    allocation.set_node(options_.node);
    allocation.set_end_time(task.end_time);
    writer_->Add(std::move(allocation));
  }
}

void LocalShim::OnDecisions(const v1::Decisions& decisions) {
  // What has just finished must not be taken for a victim, and run again.
  Reap();
  for (const v1::ConfigurationResult& result : decisions.configuration_results()) {
    if (!result.error().empty()) LogError("queues: %s; mend the file and send SIGHUP", result.error());
  }
  for (const v1::Rejection& rejection : decisions.rejections()) {
    if (rejection.kind() == v1::Rejection::ASK) {
      GiveUp(rejection.id(), rejection.reason());
    } else {
      LogError("the core rejected %s: %s", rejection.id(), rejection.reason());
    }
  }
  for (const v1::Reservation& reservation : decisions.reservations()) {
    if (tasks_.contains(reservation.ask_id())) tasks_[reservation.ask_id()].reserved_node = reservation.node();
  }
  for (const v1::Disruption& disruption : decisions.disruptions()) Preempt(disruption);
  for (const v1::Waiting& waiting : decisions.waiting()) {
    for (const std::string& id : waiting.ask_ids()) {
      if (NeverFits(waiting)) {
        GiveUp(id, waiting.message());
      } else if (waiting.repeats() == 0 && tasks_.contains(id)) {
        LogInfo("%s waits: %s", tasks_[id].name(), waiting.message());
      }
    }
  }
  for (const v1::Placement& placement : decisions.placements()) Start(placement);
}

void LocalShim::Start(const v1::Placement& placement) {
  const auto found = tasks_.find(placement.ask_id());
  // Its release is on the way, and is an answer too.
  if (found == tasks_.end()) return;
  Task& task = found->second;
  const Job& job = task.run->job;
  const absl::StatusOr<pid_t> pid = StartCommand(
      job.command,
      {"BERTH_JOB=" + job.name, absl::StrCat("BERTH_INDEX=", task.index), absl::StrCat("BERTH_COUNT=", job.count)});
  const auto answer = [&](auto message) {
    message.set_ask_id(placement.ask_id());
    message.set_attempt(placement.attempt());
    writer_->Add(std::move(message));
  };
  if (!pid.ok()) {
    v1::Failure failure;
    failure.set_reason(std::string(pid.status().message()));
    return answer(std::move(failure));
  }
  task.pid = *pid;
  task.run->recorded_queue = placement.queue();
  task.run->gang_start_time = placement.gang_start_time();
  LogInfo("%s started in %s", task.name(), placement.queue());
  answer(v1::Confirmation());
}

void LocalShim::Preempt(const v1::Disruption& disruption) {
  const auto ask = tasks_.find(disruption.ask_id());
  if (!disruption.ask_id().empty() && (ask == tasks_.end() || ask->second.reserved_node.empty())) {
    v1::DisruptionFailure outdated;
    outdated.set_disruption_id(disruption.id());
    return writer_->Add(std::move(outdated));
  }
  for (const std::string& id : disruption.victim_ids()) {
    if (!tasks_.contains(id)) continue;
    LogInfo("%s is stopped: %s", tasks_[id].name(), disruption.message());
    Stop(id, tasks_[id]);
  }
}

// Its room stays taken until it is gone.
void LocalShim::Stop(const std::string& id, Task& task) {
  if (task.pid == 0 || task.end_time != 0) return;
  task.end_time = Now() + absl::ToInt64Nanoseconds(options_.grace);
  SignalCommand(task.pid, SIGTERM);
  Tell(id, task);
  executor_.after(options_.grace, [this, id] {
    if (tasks_.contains(id)) SignalCommand(tasks_[id].pid, SIGKILL);
  });
}

void LocalShim::Reap() {
  while (const std::optional<Exit> exit = ReapCommand()) {
    const auto found = std::ranges::find(tasks_, exit->pid, [](const auto& entry) { return entry.second.pid; });
    if (found == tasks_.end()) continue;
    const bool for_good = found->second.end_time == 0;
    if (for_good) LogInfo("%s ended with status %d", found->second.name(), exit->status);
    failed_ |= for_good && exit->status != 0;
    End(found->first, for_good || stopping_);
  }
}

// This shim's one node never grows, so there is nothing to wait for.
void LocalShim::GiveUp(const std::string& id, const std::string& why) {
  if (!tasks_.contains(id) || tasks_[id].pid != 0) return;
  LogError("%s cannot run: %s", tasks_[id].name(), why);
  failed_ = true;
  End(id, true);
}

void LocalShim::End(std::string id, bool for_good) {
  const Task task = tasks_.extract(id).mapped();
  Run& run = *task.run;
  if (writer_ != nullptr) writer_->Release(id);
  if (!for_good) return AddTask(run, task.index);
  if (--run.left > 0) {
    Tell(run);
  } else if (writer_ != nullptr) {
    writer_->RemoveApplication(run.job.name);
  }
  CheckDone();
}

void LocalShim::StopAll() {
  stopping_ = failed_ = true;
  for (auto next = tasks_.begin(); next != tasks_.end();) {
    auto& [id, task] = *next++;
    task.pid == 0 ? End(id, true) : Stop(id, task);
  }
  CheckDone();
}

void LocalShim::OnSuperseded(const absl::Status& why) {
  LogError("%s", why.message());
  StopAll();
}

void LocalShim::CheckDone() {
  const auto is_over = [](const auto& entry) { return entry.second.left == 0; };
  if (on_done_ && tasks_.empty() && (stopping_ || std::ranges::all_of(runs_, is_over))) {
    stopping_ = true;
    std::exchange(on_done_, nullptr)(!failed_);
  }
}

}  // namespace berth::local
