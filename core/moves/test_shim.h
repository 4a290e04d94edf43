#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/engine/test_cluster.h"

namespace berth {

// Shorthand for tests, in which a bare number is whole CPUs. A workload has the label name=<name>.
WorkloadSpec TestWorkload(std::string name, int64_t cpus, const std::map<std::string, double>& scores = {},
                          Moving moving = Moving::kOverlapping);
// Its owner is named like it, and replaces it with "<id>+".
TaskSpec TestMovable(std::string id, int64_t cpus, std::string node);

// Plays a shim that carries out plans and migrations one small step at a time. It keeps its own account of what runs
// where, and notes each placement that breaks a promise by that account.
class TestShim {
 public:
  explicit TestShim(std::string config = "", PartitionOptions options = {});

  void Send(Batch batch);
  void Set(EnsembleSpec ensemble) { Send({.moves = {.ensembles = {std::move(ensemble)}}}); }
  void Pass(Nanos span);
  // A new stream with a snapshot, to a new core or to the same.
  void Reconnect(bool to_new_core);

  // What it could do next.
  [[nodiscard]] std::vector<std::function<void()>> Steps();
  // Lets a second pass and takes every step, until nothing is left to do.
  void Run();
  // Gives up a migration whose source has not been stopped. Returns whether it could.
  bool Undo(const std::string& id);

  // Each workload and each other task that holds a node, as "a@n1 b@n2".
  [[nodiscard]] std::string Layout() const;
  // The migrations that the core has begun since the last call, as "a n1>n2".
  std::vector<std::string> TakeMoves() { return std::exchange(begun_, {}); }

  struct Underway {
    Migration about;
    TaskSpec source;
    std::string copy;
    bool lost_source = false;  // Its node has been gone.
  };

  TestCluster cluster;
  std::map<std::string, NodeSpec> nodes;
  std::map<std::string, TaskSpec> tasks;
  std::map<std::string, EnsembleSpec> ensembles;
  std::map<std::string, NetworkSpec> networks;
  std::map<std::string, EnsemblePlan> plans;
  std::map<std::string, Underway> moves;
  std::map<std::string, Migration> answers;  // The last that was said of each migration.
  std::vector<std::string> faults;

 private:
  void Note(const Batch& batch);
  void Listen();
  void CheckPlacement(const TaskSpec& task);
  void Ask(const std::string& ensemble, const std::string& workload, std::string* id);
  [[nodiscard]] bool HasCopy(const std::string& ensemble, const std::string& workload) const;
  [[nodiscard]] const WorkloadSpec* Find(const std::string& ensemble, const std::string& workload) const;
  std::function<void()> NextStep(Underway& move);
  [[nodiscard]] MigrationReport Describe(const Underway& move) const;

  std::string config_;
  PartitionOptions options_;
  std::vector<ApplicationSpec> applications_;
  std::vector<std::string> begun_;
  uint64_t epoch_ = 0;
  int copies_ = 0;
};

}  // namespace berth
