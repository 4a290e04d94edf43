#include "core/engine/admission.h"

#include <algorithm>

#include "core/history/records.h"
#include "core/queues/accounts.h"
#include "core/queues/placement_rules.h"
#include "core/queues/queue_tree.h"

namespace berth {
namespace {

NodeOrder NodeOrderOf(const PartitionConfig* config, NodeOrder::Policy otherwise) {
  NodeOrder order{.policy = otherwise};
  if (config == nullptr) return order;
  if (config->bin_pack) order.policy = *config->bin_pack ? NodeOrder::Policy::kBinPack : NodeOrder::Policy::kSpread;
  if (!config->resource_weights.empty()) order.weights = config->resource_weights;
  return order;
}

}  // namespace

void Suspend(Books& books, ApplicationId id) {
  State& state = books.state;
  for (const TaskId task : state.application_tasks.Of(id)) books.Withdraw(task);
  if (const AccountId account = state.applications[id].account) books.dispatcher.QuotasLoosened(state, account);
  CloseAccount(state, id);
}

void Resume(Books& books, ApplicationId id) {
  State& state = books.state;
  if (state.applications[id].queue) OpenAccount(state, id);
  for (const TaskId task : state.application_tasks.Of(id)) books.Enter(task);
}

void Admit(State& state, ApplicationId id) {
  Application& application = state.applications[id];
  std::variant<std::string, Refusal> choice = ChooseQueue(state, application.spec);
  std::string path;
  application.refusal = nullptr;
  state.refused.Erase(id);
  application.queued_in_snapshot = state.snapshot;
  if (Refusal* refusal = std::get_if<Refusal>(&choice)) {
    application.refusal = std::make_shared<const Refusal>(std::move(*refusal));
    state.refused.Insert(id);
    const auto has_node = [&](TaskId task) { return static_cast<bool>(state.tasks[task].node); };
    if (std::ranges::any_of(state.application_tasks.Of(id), has_node)) path = std::string(kRecoveryQueue);
  } else {
    path = std::get<std::string>(std::move(choice));
  }
  if (application.queue && state.queues[application.queue].name == path) return;
  LeaveQueue(state, id);
  if (!path.empty()) JoinQueue(state, id, path);
}

void AdmitAnew(Books& books, ApplicationId id) {
  Suspend(books, id);
  Admit(books.state, id);
  Resume(books, id);
  ApplyQueueQuota(books, id);
}

void ApplyQueueQuota(Books& books, ApplicationId id) {
  State& state = books.state;
  const Application& application = state.applications[id];
  const std::optional<QueueQuota>& quota = application.spec.queue_quota;
  if (!quota || !application.queue || application.refusal) return;
  const Queue& queue = state.queues[application.queue];
  if (queue.config || queue.overrides == *quota) return;
  // A recorded queue may be another namespace's.
  if (queue.name == application.spec.recorded_queue && !RulesLeadTo(state, application.spec, queue.name)) return;
  const std::vector<ApplicationId>& members = state.queue_applications.Of(application.queue);
  for (const ApplicationId member : members) Suspend(books, member);
  OverrideSettings(state, application.queue, *quota);
  for (const ApplicationId member : members) Resume(books, member);
}

void Reconfigure(Books& books, std::shared_ptr<const PartitionConfig> config, std::string problem) {
  State& state = books.state;
  for (const ApplicationId id : state.applications) Suspend(books, id);
  std::vector<ApplicationId> to_admit;
  for (const ApplicationId id : state.applications) {
    const Application& application = state.applications[id];
    if (!application.declared || application.life.stage == Stage::kCompleted) continue;
    // A snapshot's configuration may come after its applications, and still governs them.
    if (!application.refusal && !(books.in_snapshot && application.queued_in_snapshot > state.complete_snapshot))
      continue;
    LeaveQueue(state, id);
    to_admit.push_back(id);
  }
  RecordLimitChanges(state, state.config.get(), config.get());
  state.config = std::move(config);
  state.config_problem = std::move(problem);
  ConfigureQueues(state);
  books.dispatcher.finder().SetOrder(state, NodeOrderOf(state.config.get(), books.options.node_policy));
  for (const ApplicationId id : to_admit) Admit(state, id);
  for (const ApplicationId id : state.applications) Resume(books, id);
  for (const ApplicationId id : to_admit) ApplyQueueQuota(books, id);
}

}  // namespace berth
