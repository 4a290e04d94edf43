#pragma once

#include "core/model/state.h"

namespace berth {

// Works out which quotas an application in a queue is charged to, and which group. Its tasks must not be counted
// during either call.
void OpenAccount(State& state, ApplicationId id);
void CloseAccount(State& state, ApplicationId id);

// Counts the application against its quotas' limits on applications, or stops counting it.
void SetStarted(State& state, ApplicationId id, bool started);

// Also says whether the row is new. Each is paired with one Release.
std::pair<QuotaId, bool> AcquireQuota(State& state, Quota::Kind kind, QueueId queue, const std::string& holder);
void Release(State& state, QuotaId id);

// The limit of the queue that applies to a user, by name or else by "*", or to a group, by name alone. Null if none.
[[nodiscard]] const LimitConfig* FindLimit(const Queue& queue, Quota::Kind kind, const std::string& holder);

// The application's groups, or the one named after its user.
[[nodiscard]] std::vector<std::string> GroupsOf(const ApplicationSpec& application);

// For an application whose account is closed.
void SetGroup(State& state, ApplicationId id, std::string group);

}  // namespace berth
