#pragma once

#include <memory>

#include "core/model/state.h"

// Turns names into the ids of shared rows. Each Acquire is paired with one Release, and the last frees the row.
namespace berth {

Resources AcquireResources(State& state, const NamedAmounts& amounts);
void Release(State& state, const Resources& resources);

ShapeId AcquireShape(State& state, const std::shared_ptr<const ShapeSpec>& spec);
void Release(State& state, ShapeId id);

IdentityId AcquireIdentity(State& state, absl::string_view scope, const Labels& labels);
void Release(State& state, IdentityId id);

}  // namespace berth
