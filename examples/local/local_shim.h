#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>

#include "berth/v1/scheduler.pb.h"
#include "examples/local/jobs.h"
#include "shimlib/core_stream.h"

namespace berth::local {

// Runs jobs on this machine, where and when the core says. It holds the truth, so it can tell a new core everything.
// Not thread-safe.
class LocalShim final : public StreamListener {
 public:
  struct Options {
    std::string node;
    std::string user;
    absl::Duration grace;  // From SIGTERM to SIGKILL.
  };

  // `on_done` is called once nothing is left to run, with whether every job succeeded.
  LocalShim(Options options, CoreStream::Executor executor, std::function<void(bool)> on_done);

  // Takes the file's capacity and queues, and those of its jobs whose names are new.
  void Load(const JobFile& file);
  // Call when a child may have ended.
  void Reap();
  // Stops what runs, and starts nothing more.
  void StopAll();

  void OnStreamOpened(UpdateWriter& writer) override;
  void OnDecisions(const v1::Decisions& decisions) override;
  void OnStreamClosed() override { writer_ = nullptr; }
  void OnSuperseded(const absl::Status& why) override;

 private:
  struct Run {
    Job job;
    int64_t create_time = 0;  // Zero until it is submitted.
    int32_t left = 0;         // Copies that have yet to end for good.
    // What the core has decided, and a new one must be told.
    std::string recorded_queue;
    int64_t gang_start_time = 0;
  };
  // One try at one copy of a job.
  struct Task {
    Run* run = nullptr;
    int32_t index = 0;
    pid_t pid = 0;  // Zero while it waits.
    int64_t end_time = 0;
    std::string reserved_node;

    [[nodiscard]] std::string name() const { return run->job.name + "-" + std::to_string(index); }
  };

  void Submit(Run& run);
  void AddTask(Run& run, int32_t index);
  void Start(const v1::Placement& placement);
  void Preempt(const v1::Disruption& disruption);
  void Stop(const std::string& id, Task& task);
  void GiveUp(const std::string& id, const std::string& why);
  void End(std::string id, bool for_good);
  void CheckDone();

  // These say nothing while there is no stream: the next snapshot has it all.
  void TellMachine();
  void Tell(const Run& run);
  void Tell(const std::string& id, const Task& task);

  const Options options_;
  const CoreStream::Executor executor_;
  std::function<void(bool)> on_done_;
  UpdateWriter* writer_ = nullptr;

  Amounts capacity_;
  std::string queues_;
  std::map<std::string, Run> runs_;    // By name, which is also the id of the application and the gang.
  std::map<std::string, Task> tasks_;  // By id.
  int64_t last_id_;
  bool failed_ = false;
  bool stopping_ = false;
};

}  // namespace berth::local
