#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "absl/container/btree_map.h"
#include "core/replay/trace.h"

namespace berth::replay {

// Makes the trace of one partition from its entries.
class Tracer {
 public:
  void Add(journal::Input input, const Decisions& decisions, Nanos now);
  [[nodiscard]] Trace Finish(Nanos end) &&;

 private:
  struct Live {
    size_t job = 0;
    std::optional<Nanos> started;
    std::optional<Nanos> evicted;
    uint64_t disruption = 0;  // While it is a victim that may yet be spared.
  };
  // What exists of one kind, so that it can be removed when a snapshot leaves it out.
  struct Known {
    std::set<std::string> names;
    std::set<std::string> unseen;

    void See(const std::string& name);
    void Remove(std::vector<std::string>& removed, bool with_unseen);
  };

  Step& StepAt(Nanos now);
  void Open(const Session& session, Nanos now);
  void Apply(Batch batch, Nanos now);
  void AddGang(GangSpec gang, Batch& scenery);
  void AddTask(TaskSpec task, Nanos now);
  void UpdateTask(Live& live, TaskSpec task, bool is_new_stream, Nanos now);
  void Spare(Live& task);
  void EndTask(const std::string& id, Nanos now);
  void Start(Live& task, Nanos now);
  void Note(const Decisions& decisions, Nanos now);
  [[nodiscard]] std::string NameOfGang(const std::string& id);

  Trace trace_;
  bool in_snapshot_ = false;
  bool deciding_ = false;
  bool dry_run_ = false;
  absl::btree_map<std::string, Live> tasks_;
  std::map<std::string, std::set<std::string>> tasks_of_;  // By application.
  std::set<std::string> unseen_tasks_;
  // Evicted jobs that have yet to come back, by application and shape.
  std::map<std::pair<std::string, std::string>, std::deque<size_t>> missed_;
  std::map<std::string, std::string> first_queues_;  // The recorded queue that each application came with.
  std::map<std::string, GangSpec> first_gangs_;      // As each came.
  std::map<std::string, uint32_t> gang_lives_;
  Known nodes_;
  Known gangs_;
  Known budgets_;
  Known scopes_;
  Sum grace_ = 0;
  uint64_t ended_victims_ = 0;
};

}  // namespace berth::replay
