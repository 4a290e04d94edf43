#include "core/history/records.h"

#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace berth {
namespace {

using enum events::Type;
using events::Change;
using events::Detail;

// By queue, whether it is a user's, and name.
using Limits = std::map<std::tuple<std::string, bool, std::string>, std::pair<NamedAmounts, uint64_t>>;

void CollectLimits(const QueueConfig& queue, const std::string& path, Limits& limits) {
  for (const LimitConfig& limit : queue.limits) {
    for (const std::string& user : limit.users) limits[{path, true, user}] = {limit.max, limit.max_applications};
    for (const std::string& group : limit.groups) limits[{path, false, group}] = {limit.max, limit.max_applications};
  }
  for (const QueueConfig& child : queue.children) CollectLimits(child, absl::StrCat(path, ".", child.name), limits);
}

void RecordLimit(State& state, Change change, const Limits::value_type& limit) {
  const auto& [queue, of_user, name] = limit.first;
  const auto& [max, applications] = limit.second;
  const std::string message = applications == 0 ? "" : absl::StrCat("maxapplications: ", applications);
  events::Subjects subjects{.queue = queue, .message = message};
  (of_user ? subjects.user : subjects.group) = name;
  Record(state, {kUserGroup, change, of_user ? Detail::kUserLimit : Detail::kGroupLimit}, subjects, max);
}

std::string EditedParts(const NodeSpec& before, const NodeSpec& after) {
  std::vector<absl::string_view> parts;
  if (before.labels != after.labels) parts.emplace_back("labels");
  if (before.taints != after.taints) parts.emplace_back("taints");
  if (before.tokens != after.tokens) parts.emplace_back("tokens");
  if (before.token_limits != after.token_limits) parts.emplace_back("token limits");
  return absl::StrJoin(parts, ", ");
}

}  // namespace

void Record(State& state, events::Kind kind, const events::Subjects& subjects, const NamedAmounts& amounts) {
  if (state.recording) state.events.Add(kind, subjects, amounts);
}

void RecordApplication(State& state, ApplicationId id, absl::Span<const events::Kind> kinds) {
  if (!state.recording) return;
  const Application& application = state.applications[id];
  events::Subjects subjects{.scope = application.spec.scope,
                            .application = application.name,
                            .user = application.spec.user,
                            .group = application.group};
  if (application.queue) subjects.queue = state.queues[application.queue].name;
  state.events.Add(kinds, subjects);
}

void RecordStage(State& state, const ApplicationSpec& application, absl::string_view queue, Stage stage) {
  constexpr Detail kDetails[] = {Detail::kNew,        Detail::kRejected,  Detail::kAccepted, Detail::kRunning,
                                 Detail::kCompleting, Detail::kCompleted, Detail::kExpired,  Detail::kResuming,
                                 Detail::kFailing,    Detail::kFailed};
  Record(state,
         {kApplication, stage == Stage::kNew ? Change::kAdd : Change::kSet, kDetails[static_cast<size_t>(stage)]},
         {.scope = application.scope, .application = application.id, .queue = queue, .user = application.user});
}

void RecordBlock(State& state, ApplicationId id, std::optional<Quota::Kind> limit) {
  const std::optional<Quota::Kind> before = std::exchange(state.applications[id].blocked_by, limit);
  if (before == limit) return;
  if (before)
    RecordApplication(state, id,
                      {{kApplication, Change::kNone,
                        before == Quota::Kind::kQueue ? Detail::kClearedByQueue : Detail::kClearedByUser}});
  if (limit)
    RecordApplication(state, id,
                      {{kApplication, Change::kNone,
                        limit == Quota::Kind::kQueue ? Detail::kBlockedByQueue : Detail::kBlockedByUser}});
}

void RecordNodeChange(State& state, const NodeSpec* before, const NodeSpec* after) {
  if (after == nullptr) {
    if (before != nullptr) Record(state, {kNode, Change::kRemove, Detail::kNodeRemoved}, {.node = before->name});
    return;
  }
  if (before == nullptr) {
    Record(state, {kNode, Change::kAdd}, {.node = after->name}, after->capacity);
  } else if (before->capacity != after->capacity) {
    Record(state, {kNode, Change::kSet, Detail::kNodeCapacity}, {.node = after->name}, after->capacity);
  }
  if (before == nullptr || before->cordoned != after->cordoned) {
    Record(state, {kNode, Change::kSet, Detail::kNodeSchedulable},
           {.node = after->name, .message = after->cordoned ? "schedulable: false" : "schedulable: true"});
  }
  if (const std::string parts = before == nullptr ? "" : EditedParts(*before, *after); !parts.empty()) {
    Record(state, {kNode, Change::kSet, Detail::kNodeEdited}, {.node = after->name, .message = parts});
  }
}

void RecordCapacity(State& state) {
  NamedAmounts amounts;
  for (const Totals::Entry& entry : state.capacity)
    amounts.emplace_back(state.resources[entry.resource].name, Clamp(entry.value));
  std::ranges::sort(amounts);
  Record(state, {kQueue, Change::kSet, Detail::kQueueMax}, {.queue = "root"}, amounts);
}

void RecordLimitChanges(State& state, const PartitionConfig* before, const PartitionConfig* after) {
  Limits old_limits;
  Limits new_limits;
  if (before != nullptr) CollectLimits(before->root, "root", old_limits);
  if (after != nullptr) CollectLimits(after->root, "root", new_limits);
  for (const auto& limit : old_limits) {
    if (!new_limits.contains(limit.first)) RecordLimit(state, Change::kRemove, limit);
  }
  for (const auto& limit : new_limits) {
    const auto old = old_limits.find(limit.first);
    if (old == old_limits.end() || old->second != limit.second) RecordLimit(state, Change::kSet, limit);
  }
}

}  // namespace berth
