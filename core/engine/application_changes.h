#pragma once

#include "core/engine/books.h"

namespace berth {

void UpsertApplication(Books& books, ApplicationSpec spec, Nanos now);
// Its tasks stay: the waiting ones wait for it to be declared again.
void UndeclareApplication(Books& books, ApplicationId id);

// The row for the application that a task names, or the implicit one of an ask that names none. None for foreign work.
ApplicationId ApplicationFor(Books& books, const TaskSpec& task, Nanos now);
// Frees the row of an application that has no tasks and that no shim has declared.
void DropApplicationIfUnused(State& state, ApplicationId id);

}  // namespace berth
