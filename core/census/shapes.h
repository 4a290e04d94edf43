// Gives shapes their rows in the census. Each Acquire is paired with one Release.
#pragma once

#include <memory>

#include "absl/strings/string_view.h"
#include "core/model/state.h"

namespace berth {

// For a task in this scope. May add to the identities that are newly guarded.
ShapeId AcquireShape(State& state, const std::shared_ptr<const ShapeSpec>& spec, absl::string_view scope);
// The task's shape itself, unless its labels make a difference.
ShapeId AcquireVariant(State& state, const Task& task);
void Release(State& state, ShapeId id);

// Gives up the shapes that were kept in case another ask would come.
void ReleaseNewestShapes(State& state);

}  // namespace berth
