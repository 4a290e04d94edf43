#pragma once

#include "core/engine/books.h"

namespace berth {

void UpsertGang(Books& books, GangSpec spec);
// Its members stay. Does nothing if it is not declared.
void UndeclareGang(Books& books, GangId id);
void UndeclareGangsOf(Books& books, const std::string& application);

}  // namespace berth
