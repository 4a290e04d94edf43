#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/engine/partition.h"

namespace berth {

inline constexpr const char* kGpu = "nvidia.com/gpu";

std::shared_ptr<const ShapeSpec> PodShape(int64_t cpus, int64_t gibibytes, int64_t gpus = 0);
// Of every `gpu_every` nodes, one has 8 GPUs. Zero means none.
std::vector<NodeSpec> MixedNodes(int count, int gpu_every);

struct Job {
  struct Role {
    std::shared_ptr<const ShapeSpec> shape;
    uint32_t pods = 0;
  };

  std::string queue;  // Its full path.
  std::vector<Role> roles;
  bool is_gang = false;
  bool is_movable = false;
};

// Plays the shim and the job controllers for a real engine, in one thread and on the caller's clock. Every placement is
// confirmed, and a pod that is preempted or moved is replaced at once. Only the engine's own calls are timed.
class PlayedCluster {
 public:
  struct Pod {
    uint32_t job = 0;
    uint32_t role = 0;
    bool running = false;
    bool ended = false;
  };
  struct Cost {
    std::chrono::nanoseconds total{};
    std::chrono::nanoseconds longest{};  // Of one message, or one slice of work.
    uint64_t placements = 0;
    uint64_t victims = 0;
    uint64_t moves = 0;
  };

  PlayedCluster(const std::string& queues_yaml, PartitionOptions options, std::vector<NodeSpec> nodes, Nanos now);

  // The engine hears of these three in the next `Settle`. Jobs and pods are numbered from zero.
  uint32_t Submit(Job job);
  // The job goes with its last pod.
  void EndPod(uint32_t number);
  void EndJob(uint32_t number);

  // Lets the engine work until it rests. Returns the pods that it has placed.
  std::vector<uint32_t> Settle(Nanos now);

  [[nodiscard]] const Pod& pod(uint32_t number) const { return pods_[number]; }
  [[nodiscard]] const Job& job(uint32_t number) const { return jobs_[number].spec; }
  [[nodiscard]] uint32_t WaitingIn(uint32_t job) const { return jobs_[job].waiting; }
  [[nodiscard]] uint64_t waiting() const { return waiting_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  // The share of the cluster's capacity that is in use.
  [[nodiscard]] double Use(const char* resource) const;
  // Since the last call.
  Cost TakeCost() { return std::exchange(cost_, {}); }
  [[nodiscard]] const Cost& cost() const { return cost_; }

 private:
  struct Submitted {
    Job spec;
    std::vector<uint32_t> pods;
    uint32_t alive = 0;
    uint32_t waiting = 0;
  };

  uint32_t Ask(uint32_t job, uint32_t role);
  // Returns the new pod, unless the old one has ended already.
  std::optional<uint32_t> Replace(const std::string& id);
  void FinishMigrationOf(uint32_t pod);
  void Time(absl::FunctionRef<void()> call, std::vector<uint32_t>& placed);
  void Listen(const Decisions& said, std::vector<uint32_t>& placed);

  Partition partition_;
  std::deque<Submitted> jobs_;
  std::deque<Pod> pods_;
  std::map<uint32_t, std::string> migrations_;  // By the pod whose start or end finishes each.
  Batch news_;
  bool has_news_ = true;
  uint64_t waiting_ = 0;
  Cost cost_;
};

}  // namespace berth
