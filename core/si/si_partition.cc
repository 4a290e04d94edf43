#include "core/si/si_partition.h"

#include "absl/strings/str_cat.h"
#include "common/utf8.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

using si::v1::AllocationResponse;
using si::v1::ApplicationResponse;
using si::v1::NodeInfo;

// si.v1 does not say when a victim will have stopped. Past this the engine no longer counts on its room.
constexpr Nanos kTimeToStop = 300 * kSecond;
constexpr size_t kMaxSerialisedRequests = 1024;

absl::Status Problem(const ItemReader& reader) { return absl::InvalidArgumentError(reader.problem()); }

// Null for a stage that si.v1 does not announce.
const char* EventLeadingTo(Stage stage) {
  switch (stage) {
    case Stage::kAccepted:
    case Stage::kRunning:
      return "runApplication";
    case Stage::kCompleting:
    case Stage::kCompleted:
      return "completeApplication";
    case Stage::kResuming:
    case Stage::kFailing:
      return "ResourceReservationTimeout";
    case Stage::kFailed:
      return "failApplication";
    case Stage::kExpired:
      return "expireApplication";
    default:
      return nullptr;
  }
}

}  // namespace

SiPartition::SiPartition(Host& host, const std::string& name, const std::string& rm_id, Outboxes& out)
    : host_(host),
      name_(name),
      wire_name_(absl::StrCat("[", rm_id, "]", name)),
      state_(host.Find(name)->state()),
      out_(out),
      names_(state_),
      placeholders_(state_) {}

NodeId SiPartition::FindNode(const std::string& id) const {
  const NodeId node = state_.nodes.Find(id);
  return node && state_.nodes[node].declared ? node : NodeId{};
}

ApplicationId SiPartition::FindApplication(const std::string& id) const {
  const ApplicationId application = state_.applications.Find(id);
  return application && state_.applications[application].declared ? application : ApplicationId{};
}

TaskSpec SiPartition::SpecOf(TaskId id) const {
  const Task& task = state_.tasks[id];
  const Identity& identity = state_.identities[task.identity];
  return {.id = task.name,
          .application = names_.ApplicationOf(id),
          .shape = state_.shapes[task.shape].spec,
          .node = task.node ? state_.nodes[task.node].name : "",
          .priority = task.priority,
          .create_time = task.create_time,
          .name = task.display_name,
          .scope = identity.scope,
          .labels = identity.labels,
          .node_owned = task.node_owned,
          .preemption = task.preemption,
          .end_time = task.end_time,
          .gang = task.group ? names_.ApplicationOf(id) : "",
          .group = task.group ? state_.groups[task.group].spec.name : "",
          .placeholder = task.placeholder};
}

absl::Status SiPartition::PutNode(NodeSpec spec, Nanos now) {
  node_problem_.clear();
  host_.Apply(name_, {.nodes = {std::move(spec)}}, now);
  return node_problem_.empty() ? absl::OkStatus() : absl::InvalidArgumentError(node_problem_);
}

void SiPartition::PutTask(TaskSpec spec, Nanos now) {
  Batch batch;
  batch.tasks.push_back(std::move(spec));
  host_.Apply(name_, std::move(batch), now);
}

void SiPartition::Free(const std::vector<TaskId>& tasks, const std::string& message, Batch batch, Nanos now,
                       bool replaced) {
  for (const TaskId id : tasks) {
    const Task& task = state_.tasks[id];
    if (IsProxy(task.role)) continue;
    if (const TaskId ask = placeholders_.Leave(id, replaced))
      batch.tasks.emplace_back(SpecOf(ask)).group = names_.TaskGroupOf(ask);
    if (!message.empty() && task.node && task.application) SayReleased(id, si::v1::STOPPED_BY_RM, message);
    batch.releases.push_back(task.name);
    names_.Remove(id);
  }
  for (const std::string& application : batch.removed_applications) placeholders_.RemoveApplication(application);
  host_.Apply(name_, std::move(batch), now);
}

void SiPartition::AdvanceJobs(Nanos now) {
  while (std::optional<Placeholders::Steps> steps = placeholders_.NextSteps(now)) {
    Batch batch{.removed_gangs = std::move(steps->removed_gangs)};
    if (steps->gang) batch.gangs.push_back(*std::move(steps->gang));
    for (const TaskId id : steps->replaced) SayReleased(id, si::v1::PLACEHOLDER_REPLACED, "a real ask takes its room");
    for (const TaskId id : steps->timed_out) SayReleased(id, si::v1::TIMEOUT, "no real ask has taken its room");
    for (const TaskId id : steps->dropped) SayReleased(id, si::v1::TIMEOUT, "its gang found no room in time");
    for (const TaskId id : steps->loosened) batch.tasks.emplace_back(SpecOf(id)).gang.clear();
    Free(steps->dropped, "", std::move(batch), now);
  }
}

absl::Status SiPartition::UpdateNode(const NodeInfo& node, Nanos now) {
  const NodeId id = FindNode(node.nodeid());
  ItemReader reader;
  if (node.action() == NodeInfo::CREATE || node.action() == NodeInfo::CREATE_DRAIN) {
    if (id) return absl::AlreadyExistsError("nodeID: the partition already has this node");
    NodeSpec spec = ReadNode(node, reader);
    if (!reader.ok()) return Problem(reader);
    if (absl::Status put = PutNode(std::move(spec), now); !put.ok()) return put;
    si::v1::AcceptedNode accepted;
    accepted.set_nodeid(node.nodeid());
    out_.nodes.Add(si::v1::NodeResponse::kAcceptedFieldNumber, accepted);
    return absl::OkStatus();
  }
  if (!id) return absl::OkStatus();
  if (node.action() == NodeInfo::DECOMISSION) {
    Free(state_.node_tasks.Of(id), "its node was removed", {.removed_nodes = {node.nodeid()}}, now);
    AdvanceJobs(now);
    return absl::OkStatus();
  }
  const NodeSpec old = state_.nodes[id].spec;
  NodeSpec spec = old;
  if (node.action() == NodeInfo::UPDATE && node.has_schedulableresource()) spec.capacity = ReadCapacity(node, reader);
  if (node.action() == NodeInfo::DRAIN_NODE) spec.cordoned = true;
  if (node.action() == NodeInfo::DRAIN_TO_SCHEDULABLE) spec.cordoned = false;
  if (!reader.ok()) return Problem(reader);
  absl::Status put = PutNode(std::move(spec), now);
  // The engine forgets a node whose new version it refuses.
  if (!put.ok()) put.Update(PutNode(old, now));
  return put;
}

absl::Status SiPartition::AddApplication(const si::v1::AddApplicationRequest& application, Nanos now) {
  const std::string& id = application.applicationid();
  if (FindApplication(id)) return absl::AlreadyExistsError("applicationID: the partition already has this application");
  ItemReader reader;
  ApplicationSpec spec = ReadApplication(application, reader);
  GangTerms terms = ReadGangTerms(application, reader);
  if (!reader.ok()) return Problem(reader);
  // A user's rules must see that the tag is missing, but the built-in configuration has no rule to fall back on.
  const std::shared_ptr<const Config>& config = host_.partitions().at(name_).sources.config();
  if (spec.scope.empty() && config && config->built_in) spec.scope = "default";
  host_.Apply(name_, {.applications = {std::move(spec)}}, now);
  if (const auto refusal = state_.applications[FindApplication(id)].refusal; refusal && !IsForced(application)) {
    RemoveApplication(id, now);
    return absl::FailedPreconditionError(DescribeRefusals({*refusal}));
  }
  placeholders_.AddApplication(id, std::move(terms));
  si::v1::AcceptedApplication accepted;
  accepted.set_applicationid(id);
  out_.applications.Add(ApplicationResponse::kAcceptedFieldNumber, accepted);
  return absl::OkStatus();
}

void SiPartition::RemoveApplication(const std::string& id, Nanos now) {
  if (const ApplicationId application = FindApplication(id)) {
    Free(state_.application_tasks.Of(application), "its application was removed", {.removed_applications = {id}}, now);
  }
}

absl::Status SiPartition::UpdateAllocation(const si::v1::Allocation& allocation, Nanos now) {
  ItemReader reader;
  TaskSpec spec = allocation_reader_.Read(allocation, reader);
  if (!reader.ok()) return Problem(reader);
  if (!spec.application.empty() && !FindApplication(spec.application)) {
    return absl::NotFoundError(absl::StrCat("applicationID: unknown application \"", spec.application, "\""));
  }
  if (!spec.node.empty() && !FindNode(spec.node)) {
    return absl::NotFoundError(absl::StrCat("nodeID: unknown node \"", spec.node, "\""));
  }
  const TaskId known = names_.Find(spec.application, spec.id);
  const bool had_node = known && state_.tasks[known].node;
  if (known) {
    TaskSpec changed = SpecOf(known);
    changed.shape = MakeShape(spec.shape->request, changed.shape->constraints);
    if (!had_node) changed.node = spec.node;
    spec = std::move(changed);
  } else {
    if (spec.placeholder) {
      if (absl::Status taken = placeholders_.Check(spec.application, allocation.taskgroupname()); !taken.ok())
        return taken;
    }
    spec.id = names_.Add(spec.application, spec.id, allocation.taskgroupname());
    placeholders_.Join(spec, allocation.taskgroupname(), now);
  }
  const bool announce = !had_node && !spec.node.empty() && !spec.application.empty();
  PutTask(std::move(spec), now);
  if (announce) SayAllocated(names_.Find(allocation.applicationid(), allocation.allocationkey()));
  AdvanceJobs(now);
  return absl::OkStatus();
}

void SiPartition::Release(const si::v1::AllocationRelease& release, Nanos now) {
  std::vector<TaskId> tasks;
  if (!release.allocationkey().empty()) {
    if (const TaskId task = names_.Find(release.applicationid(), release.allocationkey())) tasks = {task};
  } else if (const ApplicationId application = FindApplication(release.applicationid())) {
    tasks = state_.application_tasks.Of(application);
  }
  const si::v1::TerminationType type = release.terminationtype();
  if (type == si::v1::TIMEOUT) std::erase_if(tasks, [&](TaskId task) { return !state_.tasks[task].node; });
  const bool confirms =
      type == si::v1::TIMEOUT || type == si::v1::PREEMPTED_BY_SCHEDULER || type == si::v1::PLACEHOLDER_REPLACED;
  if (!tasks.empty())
    Free(tasks, confirms ? "" : "the resource manager released it", {}, now,
         type == si::v1::PLACEHOLDER_REPLACED && tasks.size() == 1);
  AdvanceJobs(now);
}

void SiPartition::Hear(const Decisions& decisions) {
  for (const Rejection& rejection : decisions.rejections) {
    if (rejection.kind == Rejection::Kind::kNode) node_problem_ = rejection.reason;
  }
  placeholders_.Hear(decisions, host_.now());
  Batch answer;
  for (const Placement& placement : decisions.placements) {
    SayAllocated(state_.tasks.Find(placement.ask));
    answer.confirmations.push_back({placement.ask, placement.attempt});
  }
  for (const Disruption& disruption : decisions.disruptions) {
    const std::string message = RepairUtf8(DescribeDisruption(disruption));
    for (const std::string& name : disruption.victims) {
      const TaskId victim = state_.tasks.Find(name);
      SayReleased(victim, si::v1::PREEMPTED_BY_SCHEDULER, message);
      answer.tasks.emplace_back(SpecOf(victim)).end_time = host_.now() + kTimeToStop;
    }
  }
  for (const ApplicationUpdate& update : decisions.application_updates) {
    const bool is_live = static_cast<bool>(FindApplication(update.application));
    // What expires is an earlier application of the same id.
    if (update.stage == Stage::kExpired && is_live) continue;
    SayUpdated(update);
    if (!is_live || (update.stage != Stage::kCompleted && update.stage != Stage::kFailed)) continue;
    answer.removed_applications.push_back(update.application);
    placeholders_.RemoveApplication(update.application);
  }
  if (answer.confirmations.empty() && answer.tasks.empty() && answer.removed_applications.empty()) return;
  host_.Apply(name_, std::move(answer), host_.now());
}

void SiPartition::SayAllocated(TaskId id) {
  const Task& task = state_.tasks[id];
  allocated_.set_allocationkey(names_.KeyOf(id));
  allocated_.set_applicationid(names_.ApplicationOf(id));
  allocated_.set_nodeid(state_.nodes[task.node].name);
  allocated_.set_taskgroupname(names_.TaskGroupOf(id));
  allocated_.set_placeholder(task.placeholder);
  allocated_.set_originator(task.preemption.originator);
  allocated_.mutable_preemptionpolicy()->set_allowpreemptself(!task.preemption.opted_out);
  allocated_.mutable_preemptionpolicy()->set_allowpreemptother(!task.preemption.never_preempts);
  if (serialised_requests_.size() >= kMaxSerialisedRequests) serialised_requests_.clear();
  const auto [request, added] = serialised_requests_.try_emplace(state_.shapes[task.shape].spec);
  if (added) {
    si::v1::Allocation only_request;
    WriteResource(request->first->request, *only_request.mutable_resourceperalloc());
    request->second = only_request.SerializeAsString();
  }
  out_.allocations.Add(AllocationResponse::kNewFieldNumber, allocated_, request->second);
}

void SiPartition::SayReleased(TaskId id, si::v1::TerminationType type, const std::string& message) {
  si::v1::AllocationRelease release;
  release.set_partitionname(wire_name_);
  release.set_applicationid(names_.ApplicationOf(id));
  release.set_allocationkey(names_.KeyOf(id));
  release.set_terminationtype(type);
  release.set_message(message);
  out_.allocations.Add(AllocationResponse::kReleasedFieldNumber, release);
}

void SiPartition::SayUpdated(const ApplicationUpdate& update) {
  const char* event = EventLeadingTo(update.stage);
  if (event == nullptr) return;
  si::v1::UpdatedApplication updated;
  updated.set_applicationid(update.application);
  updated.set_state(std::string(NameOf(update.stage)));
  updated.set_statetransitiontimestamp(update.time);
  updated.set_message(event);
  out_.applications.Add(ApplicationResponse::kUpdatedFieldNumber, updated);
}

}  // namespace berth
