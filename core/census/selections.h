// Matches identities with selections when either is new, so that counting a task never looks at a label.
// Each Acquire is paired with one Release, and the last frees the row.
#pragma once

#include <vector>

#include "absl/strings/string_view.h"
#include "core/model/state.h"

namespace berth {

IdentityId AcquireIdentity(State& state, absl::string_view scope, const Labels& labels);
void Release(State& state, IdentityId id);

// Of the tasks that match all the selectors. Those that name no scope mean `scope`.
SelectionId AcquireSelection(State& state, std::vector<TaskSelector> selectors, absl::string_view scope);
void Release(State& state, SelectionId id);

[[nodiscard]] std::vector<IdentityId> IdentitiesIn(const State& state, SelectionId id);
// Those of a scope that a change of its labels may concern.
[[nodiscard]] std::vector<IdentityId> IdentitiesOf(const State& state, absl::string_view scope);
// What the identity's `selections` should be now.
[[nodiscard]] std::vector<SelectionId> FindSelections(const State& state, const Identity& identity);

}  // namespace berth
