#pragma once

#include "core/engine/books.h"

namespace berth {

void UpsertApplication(Books& books, ApplicationSpec spec);
// Its tasks stay: the waiting ones wait for it to be declared again.
void UndeclareApplication(Books& books, ApplicationId id);

// A queue that comes or goes may change what the rules say, so refused applications are then tried again.
void RetryRefusedApplications(Books& books);
[[nodiscard]] Nanos NextRetryOfRefused(const Books& books);

// The row for the application that a task names, or the implicit one of an ask that names none. None for foreign work.
// Add the task to it and then settle it.
ApplicationId ApplicationFor(Books& books, const TaskSpec& task);

}  // namespace berth
