// Every member of every class within a Partition, caches too, since they change where a slice ends. A struct needs no
// entry here. A class that gains or loses a member does not compile until its entry follows.
#pragma once

#include <boost/pfr/core.hpp>
#include <tuple>

#include "common/check.h"
#include "core/config/name_filter.h"
#include "core/engine/partition.h"
#include "core/journal/archive.h"
#include "core/moves/move_state.h"

#define BERTH_MEMBERS(...)  \
  auto& [__VA_ARGS__] = it; \
  return std::tie(__VA_ARGS__);

namespace berth {

struct Reflection {
  using Encoder = journal::Encoder<Reflection>;
  using Decoder = journal::Decoder<Reflection>;

  template <typename Struct>
    requires std::is_aggregate_v<Struct>
  static auto Fields(Struct& it) {
    return boost::pfr::structure_tie(it);
  }

  // clang-format off
  static auto Fields(Partition& it) { BERTH_MEMBERS(books, mover, deciding, next_in_line) }
  static auto Fields(NodeOrder& it) { BERTH_MEMBERS(policy, weights) }  // g++ 12 crashes if PFR counts them.
  static auto Fields(Totals& it) { BERTH_MEMBERS(entries) }
  static auto Fields(Labels& it) { BERTH_MEMBERS(packed) }
  static auto Fields(Levels& it) { BERTH_MEMBERS(reaching) }
  static auto Fields(Roster& it) { BERTH_MEMBERS(lists) }
  static auto Fields(Pauses& it) { BERTH_MEMBERS(reasons, ends) }
  static auto Fields(NodeSet& it) { BERTH_MEMBERS(blocks) }
  static auto Fields(Dispatcher& it) {
    BERTH_MEMBERS(finder, backlog, counts, parked, over_quota, loosened, refused_by_quotas, blamed, hopeful_cohorts,
                  stuck, watchlist, opened, revived, reviving, room_taken)
  }
  static auto Fields(Reporter& it) {
    BERTH_MEMBERS(untold, untold_cohorts, told_cause, told, repeats, repeat_at, promises, review_at, review_cursor,
                  review_effort)
  }
  static auto Fields(Watchlist& it) { BERTH_MEMBERS(of_tallies, of_tokens, spreading, woken) }
  static auto Fields(Rounds& it) { BERTH_MEMBERS(wake_at, rested_at) }
  static auto Fields(QuotaPromises& it) { BERTH_MEMBERS(promised, ahead, starting_asks) }
  static auto Fields(Fabric& it) { BERTH_MEMBERS(networks, changed, graph, traffic, taken) }
  static auto Fields(Eligibility& it) { BERTH_MEMBERS(entries, entry_of, newest) }
  static auto Fields(FreeRoom& it) { BERTH_MEMBERS(offers, lanes) }
  static auto Fields(NodeFinder& it) { BERTH_MEMBERS(order, room, eligibility, index, moved) }
  static auto Fields(NodeIndex& it) { BERTH_MEMBERS(entries, root) }
  static auto Fields(Backlog& it) {
    BERTH_MEMBERS(cohorts, cohort_ids, cohort_of, fair_cohorts, moved_applications, order)
  }
  static auto Fields(FairOrder& it) { BERTH_MEMBERS(lines, stale, all_stale, wants) }
  static auto Fields(Agenda& it) { BERTH_MEMBERS(entries, entry_of, status, floor, round_at, rested_at) }
  static auto Fields(VictimIndex& it) { BERTH_MEMBERS(classes, ids, members) }
  template <typename Key, typename Row> static auto Fields(Table<Key, Row>& it) { BERTH_MEMBERS(chunks, in_use, free) }
  template <typename Key, typename Value> static auto Fields(Column<Key, Value>& it) { BERTH_MEMBERS(values) }
  template <typename Key, typename Member> static auto Fields(Membership<Key, Member>& it) { BERTH_MEMBERS(of, places) }
  template <typename Key> static auto Fields(IdSet<Key>& it) { BERTH_MEMBERS(ids, position) }
  template <typename Key> static auto Fields(Deadlines<Key>& it) { BERTH_MEMBERS(times, order) }
  // clang-format on

  static auto Fields(Mover& it) { return std::tie(*it.state_); }
  static auto Fields(NameFilter& it) { return std::tie(it.names, it.expression); }
  static bool Mend(NameFilter& filter) { return CompileExpression(filter).ok(); }
  // The history has them.
  static std::tuple<> Fields(events::Batch& /*it*/) { return {}; }

  template <typename Tag>
  static void Write(Encoder& encoder, const Id<Tag>& id) {
    encoder.Write(id.index + 1);
  }
  template <typename Tag>
  static void Read(Decoder& decoder, Id<Tag>& id) {
    id.index = decoder.Next<uint32_t>() - 1;
  }

  static void Write(Encoder& encoder, const std::same_as<Sum> auto& sum) {
    encoder.Write(std::pair(static_cast<int64_t>(sum >> 64), static_cast<uint64_t>(sum)));
  }
  static void Read(Decoder& decoder, Sum& sum) {
    const auto [high, low] = decoder.Next<std::pair<int64_t, uint64_t>>();
    sum = (Sum{high} << 64) | low;
  }

  static void Write(Encoder& /*encoder*/, const std::same_as<std::optional<Solve>> auto& solve) {
    Check(!solve, "no search is under way in a partition that is saved");
  }
  static void Read(Decoder& /*decoder*/, std::optional<Solve>& /*solve*/) {}

  // Hashes differ between processes, so the index is made again.
  template <typename Key, typename Row>
  static void Write(Encoder& encoder, const NamedTable<Key, Row>& table) {
    encoder.Write(static_cast<const Table<Key, Row>&>(table));
    for (const Key id : table) encoder.Write(table.Find(table[id].name) == id);
  }
  template <typename Key, typename Row>
  static void Read(Decoder& decoder, NamedTable<Key, Row>& table) {
    decoder.Read(static_cast<Table<Key, Row>&>(table));
    table.ids_.clear();
    for (const Key id : table) {
      if (decoder.Next<bool>()) table.ids_.insert({table.ProbeFor(table[id].name).hash, id});
    }
  }
};

}  // namespace berth

#undef BERTH_MEMBERS
