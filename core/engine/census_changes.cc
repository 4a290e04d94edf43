#include "core/engine/census_changes.h"

#include "core/census/selections.h"
#include "core/census/tallies.h"
#include "core/census/tokens.h"
#include "core/census/topologies.h"

namespace berth {
namespace {

void MatchAgain(Books& books, const std::string& scope) {
  State& state = books.state;
  for (const IdentityId id : IdentitiesOf(state, scope)) {
    if (FindSelections(state, state.identities[id]) == state.identities[id].selections) continue;
    const std::vector<TaskId> tasks = state.census.identity_tasks.Of(id);
    for (const TaskId task : tasks) books.Withdraw(task);
    state.identities[id].selections = FindSelections(state, state.identities[id]);
    for (const TaskId task : tasks) books.Enter(task);
  }
}

void CountTasksOn(Books& books, NodeId node, int sign) {
  State& state = books.state;
  if (state.census.tallies.size() == 0) return;
  for (const auto* tasks : {&state.node_tasks, &state.node_reservations}) {
    for (const TaskId id : tasks->Of(node)) {
      CountInTallies(state, state.tasks[id], PresenceOf(state.tasks[id], sign));
      books.NoteCensusChange(state.tasks[id], sign > 0);
    }
  }
}

}  // namespace

void UpsertScope(Books& books, ScopeSpec spec) {
  Scope& scope = books.state.census.scopes[spec.name];
  scope.snapshot = books.state.snapshot;
  if (scope.labels == spec.labels) return;
  scope.labels = std::move(spec.labels);
  MatchAgain(books, spec.name);
}

void RemoveScope(Books& books, const std::string& name) {
  if (books.state.census.scopes.erase(name) > 0) MatchAgain(books, name);
}

void AddToCensus(Books& books, NodeId node) {
  State& state = books.state;
  if (JoinTopologies(state, node)) books.dispatcher.watchlist().NoteDomainsChanged();
  CountTasksOn(books, node, 1);
  CountOwnTokens(state.census, node, state.nodes[node].spec, 1);
  books.DoubtRelatedReservations();
}

void RemoveFromCensus(Books& books, NodeId node) {
  State& state = books.state;
  const NodeSpec& spec = state.nodes[node].spec;
  for (const TokenSpec& token : spec.tokens)
    books.dispatcher.watchlist().NoteTokenFreed(FindToken(state.census, token));
  CountOwnTokens(state.census, node, spec, -1);
  CountTasksOn(books, node, -1);
  if (LeaveTopologies(state, node)) books.dispatcher.watchlist().NoteDomainsChanged();
  books.DoubtRelatedReservations();
}

void RefreshGuardedAsks(Books& books) {
  Census& census = books.state.census;
  while (!census.newly_guarded.empty()) {
    for (const TaskId id : std::vector(census.identity_tasks.Of(census.newly_guarded.Pop()))) {
      if (books.state.tasks[id].phase == Phase::kWaiting) books.Edit(id, [](Task& /*task*/) {});
    }
  }
}

}  // namespace berth
