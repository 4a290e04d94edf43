#pragma once

#include <memory>
#include <string>

#include "core/engine/books.h"

// Puts applications into queues, and keeps them there as the configuration changes.
namespace berth {

// Take an application's tasks out of every count and close its account, and the reverse. In between, its row and its
// queue may change.
void Suspend(Books& books, ApplicationId id);
void Resume(Books& books, ApplicationId id);

// Moves a suspended application to the queue that the rules give it. If they refuse, it is in the recovery queue if it
// has allocations, and otherwise in none.
void Admit(State& state, ApplicationId id);
// The same for one that is not suspended.
void AdmitAnew(Books& books, ApplicationId id);

// Applies the quota that an application brings to its queue, if that is dynamic.
void ApplyQueueQuota(Books& books, ApplicationId id);

// Null means that there is no valid configuration, because of `problem`.
void Reconfigure(Books& books, std::shared_ptr<const PartitionConfig> config, std::string problem);

}  // namespace berth
