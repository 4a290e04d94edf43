#include "core/queues/accounts.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/history/records.h"
#include "core/model/shared_rows.h"

namespace berth {
namespace {

// The first group, from the leaf up, that a limit names and that the user is in. Every user is in "*".
std::string ChooseGroup(const State& state, const Application& application) {
  for (QueueId id = application.queue; id; id = state.queues[id].parent) {
    if (!state.queues[id].config) continue;
    for (const LimitConfig& limit : state.queues[id].config->limits) {
      for (const std::string& group : limit.groups) {
        if (group == "*" || std::ranges::count(GroupsOf(application.spec), group) > 0) return group;
      }
    }
  }
  return "";
}

void AcquireLimits(State& state, QueueId leaf, Quota::Kind kind, const std::string& holder, std::vector<QuotaId>& out) {
  for (QueueId queue = leaf; queue; queue = state.queues[queue].parent) {
    const LimitConfig* limit = FindLimit(state.queues[queue], kind, holder);
    if (limit == nullptr) continue;
    const auto [id, added] = AcquireQuota(state, kind, queue, holder);
    out.push_back(id);
    if (!added) continue;
    state.quotas[id].max = AcquireResources(state, limit->max);
    state.quotas[id].max_applications = limit->max_applications;
  }
}

void CountApplication(State& state, AccountId account, int change) {
  for (const QuotaId quota : state.accounts[account].quotas) state.quotas[quota].applications += change;
}

}  // namespace

std::vector<std::string> GroupsOf(const ApplicationSpec& application) {
  return application.groups.empty() ? std::vector{application.user} : application.groups;
}

const LimitConfig* FindLimit(const Queue& queue, Quota::Kind kind, const std::string& holder) {
  if (!queue.config) return nullptr;
  // Validation puts "*" after every name.
  for (const LimitConfig& limit : queue.config->limits) {
    for (const std::string& name : kind == Quota::Kind::kUser ? limit.users : limit.groups) {
      if (name == holder || (name == "*" && kind == Quota::Kind::kUser)) return &limit;
    }
  }
  return nullptr;
}

std::pair<QuotaId, bool> AcquireQuota(State& state, Quota::Kind kind, QueueId queue, const std::string& holder) {
  const auto [id, added] = state.quotas.FindOrAdd(absl::StrCat(static_cast<int>(kind), " ", queue.index, " ", holder));
  Quota& quota = state.quotas[id];
  quota.kind = kind;
  quota.queue = queue;
  quota.holder = holder;
  ++quota.users;
  return {id, added};
}

void Release(State& state, QuotaId id) {
  if (--state.quotas[id].users > 0) return;
  Release(state, state.quotas[id].max);
  state.quotas.Remove(id);
}

void SetGroup(State& state, ApplicationId id, std::string group) {
  std::string& current = state.applications[id].group;
  if (current == group) return;
  if (!current.empty())
    RecordApplication(state, id, {{events::Type::kUserGroup, events::Change::kRemove, events::Detail::kGroupLink}});
  current = std::move(group);
  if (!current.empty())
    RecordApplication(state, id, {{events::Type::kUserGroup, events::Change::kSet, events::Detail::kGroupLink}});
}

void OpenAccount(State& state, ApplicationId id) {
  Application& application = state.applications[id];
  SetGroup(state, id, ChooseGroup(state, application));
  std::vector<QuotaId> quotas;
  AcquireLimits(state, application.queue, Quota::Kind::kUser, application.spec.user, quotas);
  AcquireLimits(state, application.queue, Quota::Kind::kGroup, application.group, quotas);
  for (QueueId queue = application.queue; queue; queue = state.queues[queue].parent) {
    ++state.quotas[quotas.emplace_back(state.queues[queue].quota)].users;
  }
  std::string key;
  for (const QuotaId quota : quotas) absl::StrAppend(&key, quota.index, " ");
  application.account = state.accounts.FindOrAdd(key).first;
  Account& account = state.accounts[application.account];
  account.leaf = application.queue;
  account.quotas = std::move(quotas);
  ++account.users;
  if (application.started) CountApplication(state, application.account, 1);
}

void CloseAccount(State& state, ApplicationId id) {
  const AccountId account = std::exchange(state.applications[id].account, {});
  if (!account) return;
  if (state.applications[id].started) CountApplication(state, account, -1);
  for (const QuotaId quota : state.accounts[account].quotas) Release(state, quota);
  if (--state.accounts[account].users == 0) state.accounts.Remove(account);
}

void SetStarted(State& state, ApplicationId id, bool started) {
  Application& application = state.applications[id];
  if (std::exchange(application.started, started) == started || !application.account) return;
  CountApplication(state, application.account, started ? 1 : -1);
}

}  // namespace berth
