#pragma once

#include <string>

#include "core/host/host.h"
#include "core/si/outbox.h"
#include "core/si/placeholders.h"
#include "core/si/task_names.h"
#include "core/si/translate.h"

namespace berth {

// One partition as a resource manager sees it: applies si.v1's items one by one, and turns the engine's decisions into
// responses. For the engine's thread only.
class SiPartition {
 public:
  // The partition must be attached and empty, and its decisions must reach Hear. The references must outlive this.
  SiPartition(Host& host, const std::string& name, const std::string& rm_id, Outboxes& out);

  // These three return why the item is rejected, which then has changed nothing, or else OK.
  absl::Status UpdateNode(const si::v1::NodeInfo& node, Nanos now);
  absl::Status AddApplication(const si::v1::AddApplicationRequest& application, Nanos now);
  absl::Status UpdateAllocation(const si::v1::Allocation& allocation, Nanos now);
  // These two ignore what they do not know.
  void RemoveApplication(const std::string& id, Nanos now);
  void Release(const si::v1::AllocationRelease& release, Nanos now);

  void Hear(const Decisions& decisions);

  // Takes the steps that are due for applications with placeholders.
  void AdvanceJobs(Nanos now);
  [[nodiscard]] Nanos NextDeadline() const { return placeholders_.NextDeadline(); }

 private:
  [[nodiscard]] NodeId FindNode(const std::string& id) const;
  [[nodiscard]] ApplicationId FindApplication(const std::string& id) const;
  // What the engine was last told of the task, with the node that it has now.
  [[nodiscard]] TaskSpec SpecOf(TaskId id) const;

  absl::Status PutNode(NodeSpec spec, Nanos now);
  void PutTask(TaskSpec spec, Nanos now);
  // Releases the tasks along with the batch. With a message, the allocations among them are reported as stopped.
  // `replaced` says that they end for the real asks that they were paired with.
  void Free(const std::vector<TaskId>& tasks, const std::string& message, Batch batch, Nanos now,
            bool replaced = false);

  void SayAllocated(TaskId id);
  void SayReleased(TaskId id, si::v1::TerminationType type, const std::string& message);
  void SayUpdated(const ApplicationUpdate& update);

  Host& host_;
  std::string name_;
  std::string wire_name_;
  const State& state_;
  Outboxes& out_;
  TaskNames names_;
  Placeholders placeholders_;
  AllocationReader allocation_reader_;
  std::string node_problem_;  // Why the engine refused the node that it was just given.

  // Kept between responses only to save time.
  si::v1::Allocation allocated_;
  absl::flat_hash_map<std::shared_ptr<const ShapeSpec>, std::string> serialised_requests_;
};

}  // namespace berth
