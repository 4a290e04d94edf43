// Makes and removes the tasks that stand for a gang. None of these settles the gang's application.
#pragma once

#include <memory>
#include <string>

#include "core/engine/books.h"

namespace berth {

// The row of the gang's application, which this may declare or bring back to life.
ApplicationId ApplicationOfGang(Books& books, GangId gang);

// `node` is for a slot or a seat.
TaskId AddProxy(Books& books, GroupId group, Role role, ShapeId shape, IdentityId identity, NodeId node = {});
// One for the whole gang that has no rules.
TaskId AddProxy(Books& books, GangId gang, Role role, const Resources& request);

// Ignores none.
void RemoveProxy(Books& books, TaskId id);
void RemoveProxies(Books& books, GroupId group, Role role);

}  // namespace berth
