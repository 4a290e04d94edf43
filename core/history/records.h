// Adds what happens to applications, nodes and limits to the history, unless recording is off.
#pragma once

#include "absl/types/span.h"
#include "core/model/state.h"

namespace berth {

void Record(State& state, events::Kind kind, const events::Subjects& subjects, const NamedAmounts& amounts = {});

// Each kind is about the application, its queue or its group.
void RecordApplication(State& state, ApplicationId id, absl::Span<const events::Kind> kinds);
void RecordStage(State& state, const ApplicationSpec& application, absl::string_view queue, Stage stage);
// The application has begun to wait for a limit on applications, or with nothing, has ceased to.
void RecordBlock(State& state, ApplicationId id, std::optional<Quota::Kind> limit);

// Either is null if the node is not declared.
void RecordNodeChange(State& state, const NodeSpec* before, const NodeSpec* after);
// As the root's maximum.
void RecordCapacity(State& state);

// The limits of users and groups that differ. Either configuration may be null.
void RecordLimitChanges(State& state, const PartitionConfig* before, const PartitionConfig* after);

}  // namespace berth
