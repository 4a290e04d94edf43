#pragma once

#include "core/engine/books.h"

// Takes applications through their stages, and keeps the finished ones for a while.
namespace berth {

// Starts a life for a declared application that has none, or has completed: it is admitted anew.
void BeginLife(Books& books, ApplicationId id);

// Call after any change to an application or its tasks. Ignores none, and a row that is gone. May free the row, if
// nobody has declared it and no task names it.
void SettleApplication(Books& books, ApplicationId id);

// One of its gangs has dissolved or failed. That is its state only if nothing of it has run.
void NoteGangTimeout(Books& books, ApplicationId id, bool failed);

// Ends the life of a declared application now. Its tasks, if any are left, are in no queue afterwards.
void EndLife(Books& books, ApplicationId id);

// Completes the applications that have had no task for long enough, and drops the finished ones that are too old.
void AgeApplications(Books& books);
[[nodiscard]] Nanos NextAging(const Books& books);

}  // namespace berth
