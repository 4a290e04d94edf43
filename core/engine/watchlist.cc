#include "core/engine/watchlist.h"

#include "core/census/tallies.h"
#include "core/placement/token_rules.h"

namespace berth {
namespace {

template <typename Visit>
void ForEachHardTally(const Shape& shape, Visit visit) {
  for (const auto* tallies : {&shape.rows->affinity, &shape.rows->anti_affinity, &shape.rows->spread, &shape.guards}) {
    for (const TallyId id : *tallies) visit(id);
  }
}

bool Helps(const Census& census, const Tally& tally, const Task& task, bool came) {
  if (!census.DomainOf(tally, SeatOf(task))) return false;
  const Presence around = census.Around(tally, SeatOf(task));
  switch (tally.kind) {
    case Tally::Kind::kAffinity:
      return came ? around.present == 1 : tally.total == Presence{};
    case Tally::Kind::kSpread:
      return task.end_time == 0 && (!came || tally.now.AllReach(around.present, census.regions[tally.region].domains));
    case Tally::Kind::kAntiAffinity:
    case Tally::Kind::kGuard:
    case Tally::Kind::kSpreadGuard:
      break;
  }
  return !came && around == Presence{};
}

}  // namespace

void Watchlist::Add(const State& state, ShapeId shape) {
  const Shape& row = state.shapes[shape];
  if (!row.rows) return;
  ForEachHardTally(row, [&](TallyId tally) { of_tallies_.emplace(tally, shape); });
  for (const TokenId token : row.rows->tokens) of_tokens_.emplace(token, shape);
  if (!row.rows->spread.empty()) spreading_.Insert(shape);
}

void Watchlist::Remove(const State& state, ShapeId shape) {
  const Shape& row = state.shapes[shape];
  if (!row.rows) return;
  ForEachHardTally(row, [&](TallyId tally) { of_tallies_.erase({tally, shape}); });
  for (const TokenId token : row.rows->tokens) of_tokens_.erase({token, shape});
  spreading_.Erase(shape);
  woken_.Erase(shape);
}

template <typename IdType>
void Watchlist::Wake(const Watchers<IdType>& watchers, IdType id) {
  for (auto entry = watchers.lower_bound({id, ShapeId{0}}); entry != watchers.end() && entry->first == id; ++entry) {
    woken_.Insert(entry->second);
  }
}

void Watchlist::NoteTask(const State& state, const Task& task, bool came) {
  const Census& census = state.census;
  if (!of_tallies_.empty()) {
    ForEachTally(state, task, [&](TallyId id) {
      if (Helps(census, census.tallies[id], task, came)) Wake(of_tallies_, id);
    });
  }
  const Shape& shape = state.shapes[task.shape];
  if (!shape.rows) return;
  for (size_t i = 0; i < shape.rows->tokens.size(); ++i) {
    const TokenId id = shape.rows->tokens[i];
    const bool was_exclusive = shape.spec->relations.tokens[i].use == TokenSpec::Use::kExclusive;
    const bool helps =
        came ? EasesTokenLimit(state, id, SeatOf(task)) : was_exclusive || census.tokens[id].total == Presence{};
    if (helps) Wake(of_tokens_, id);
  }
}

void Watchlist::NoteTokenFreed(TokenId id) { Wake(of_tokens_, id); }

void Watchlist::NoteDomainsChanged() {
  for (const ShapeId shape : spreading_.ids()) woken_.Insert(shape);
}

}  // namespace berth
