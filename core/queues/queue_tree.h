#pragma once

#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "core/model/state.h"

// Makes, changes and removes queues.
namespace berth {

// Makes the tree match `state.config`. Queues that it no longer lists drain. No application may have an account open.
// With no configuration the tree stays, and gets a root if it has none.
void ConfigureQueues(State& state);

// The queue with this path, or else its nearest ancestor that exists. The path must begin with "root".
[[nodiscard]] QueueId NearestQueue(const State& state, absl::string_view path);

// Puts an application that is in no queue into this one, creating what is missing of the path as dynamic queues.
void JoinQueue(State& state, ApplicationId application, const std::string& path);
// Takes it out of its queue, if it is in one. Its account must be closed.
void LeaveQueue(State& state, ApplicationId application);

// For a dynamic leaf, none of whose applications has an account open.
void OverrideSettings(State& state, QueueId id, QueueQuota overrides);

// The nearest template at or above the queue. Null if there is none.
[[nodiscard]] std::shared_ptr<const QueueSettings> TemplateOf(const State& state, QueueId id);
// Whether the queue or an ancestor is draining.
[[nodiscard]] bool IsDraining(const State& state, QueueId id);

}  // namespace berth
