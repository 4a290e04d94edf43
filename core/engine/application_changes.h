#pragma once

#include "core/engine/books.h"

namespace berth {

void UpsertApplication(Books& books, ApplicationSpec spec);
// Its tasks stay: the waiting ones wait for it to be declared again.
void UndeclareApplication(Books& books, ApplicationId id);

// A queue that comes or goes may change what the rules say, so refused applications are then tried again.
void RetryRefusedApplications(Books& books);
[[nodiscard]] Nanos NextRetryOfRefused(const Books& books);

// The name of the application that the engine keeps for asks that name none.
[[nodiscard]] std::string ImplicitApplication(const std::string& scope);

// The row for the application that a task names, or the implicit one.
// Add the task to it and then settle it.
ApplicationId ApplicationFor(Books& books, const std::string& name, const std::string& scope);

}  // namespace berth
