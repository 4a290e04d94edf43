#include "core/engine/gang_verdicts.h"

#include <algorithm>
#include <utility>

#include "core/engine/gang_holds.h"
#include "core/gang/domains.h"
#include "core/gang/outlook.h"
#include "core/gang/rehearsal.h"
#include "core/gang/rows.h"
#include "core/preemption/laws.h"
#include "core/reservation/trial.h"

namespace berth {
namespace {

// Counting looks at every node that has room, so it is done for the first few kinds only.
constexpr size_t kKindsToCount = 4;

class Hearing {
 public:
  Hearing(Books& books, GangId id, const Lineup& lineup, Effort& effort)
      : books_(books),
        state_(books.state),
        id_(id),
        gang_(state_.gangs[id]),
        notes_(books.gangs.notes[id]),
        lineup_(lineup),
        envoy_(ProxyOf(state_, id, Role::kEnvoy)),
        scene_(books.SceneFor(effort)),
        lift_(scene_) {
    const bool passes =
        IsPreempting(books, id) || (books.gangs.starving != id && PassesHold(books, envoy_, lineup.total()));
    lift_.AddHoldOf(id);
    if (passes) lift_.AddHoldOf(books.gangs.starving);
  }

  Verdict Judge(GangId ahead) {
    const Application& application = state_.applications[lineup_.application()];
    Verdict verdict{.excess =
                        CheckAccount(state_, application.account, {lineup_.total(), !application.started}, When::kNow)};
    if (verdict.excess) {
      RefuseForQuota(verdict);
    } else if (ahead) {
      verdict.ahead = true;
      verdict.refusals = {{Rule::kGangAhead, state_.gangs[ahead].name}};
    } else {
      SearchNodes(verdict);
    }
    if (verdict.layout) return verdict;
    CompareWithCapacity(verdict);
    if (notes_.never_fits) verdict.refusals.push_back({Rule::kNeverFits});
    if (!ahead && !notes_.hopeless && !lineup_.places().empty()) SearchVictims(verdict);
    return verdict;
  }

 private:
  [[nodiscard]] Refusal Shortage(uint64_t fitting) const {
    return {.rule = Rule::kGangShort,
            .subject = gang_.name,
            .needed = std::ssize(lineup_.places()),
            .available = static_cast<int64_t>(fitting)};
  }

  void RefuseForQuota(Verdict& verdict) const {
    const Excess& excess = *verdict.excess;
    verdict.refusals = {ToRefusal(state_, excess)};
    if (!excess.need.resource) return;
    verdict.quota_could_do = std::ranges::all_of(state_.quotas[excess.quota].max, [&](const Amount& max) {
      const Amount* need = FindAmount(lineup_.total(), max.resource);
      return need == nullptr || need->value <= max.value;
    });
    int64_t left = excess.available;
    const auto beyond = std::ranges::find_if(lineup_.places(), [&](const Place& place) {
      const Amount* need = FindAmount(state_.shapes[place.shape].request, excess.need.resource);
      return need != nullptr && (left -= need->value) < 0;
    });
    verdict.refusals.push_back(Shortage(beyond - lineup_.places().begin()));
  }

  // Gangs that wait in numbers mostly share a few shapes, so a count is kept until any room changes.
  uint64_t CountRoomFor(ShapeId variant) {
    GangDesk& desk = books_.gangs;
    if (std::exchange(desk.counted_version, desk.room_version) != desk.room_version) desk.room_counts.clear();
    const Shape& shape = state_.shapes[variant];
    if (const auto known = desk.room_counts.find(shape.spec->key); known != desk.room_counts.end() && lift_.empty())
      return known->second;
    uint64_t count = 0;
    scene_.finder.ForEachWithRoom(state_, variant, scene_.effort,
                                  [&](NodeId node) { count += CountRoom(state_.nodes[node], shape.request); });
    if (lift_.empty()) desk.room_counts[shape.spec->key] = count;
    return count;
  }

  // For a gang that nodes refused last time too: spares it a trial if counting shows that it still cannot fit.
  bool IsStillShort(Verdict& verdict) {
    if (!notes_.tried || notes_.landscape != state_.landscape || !NeedsNode(gang_.refusals)) return false;
    for (const Kind& kind : absl::MakeSpan(lineup_.kinds()).subspan(0, kKindsToCount)) {
      const uint64_t room = CountRoomFor(kind.variant);
      if (room >= kind.places.size()) continue;
      verdict.refusals = gang_.refusals;
      std::erase_if(verdict.refusals, [](const Refusal& it) {
        return it.rule == Rule::kNeverFits || it.rule == Rule::kDisruptionBudget;
      });
      const bool is_exact =
          lineup_.kinds().size() == 1 && gang_.spec.domain.keys.empty() && !lineup_.HasHardRelations();
      if (is_exact) verdict.refusals.back().available = static_cast<int64_t>(room);
      return true;
    }
    return false;
  }

  [[nodiscard]] bool SeatsWouldDo(When when) const {
    const auto is_in_domain = [&](NodeId node) {
      return DomainOf(gang_.spec.domain, state_.nodes[node].spec) == notes_.seats_domain;
    };
    return !notes_.seats.empty() && (!notes_.seats_domain || std::ranges::all_of(notes_.seats, is_in_domain)) &&
           FitsAsLaidOut(scene_, lineup_, notes_.seats, when);
  }

  void SearchNodes(Verdict& verdict) {
    if (IsStillShort(verdict)) return;
    Layout layout = FindLayout(scene_, lineup_);
    // The search may miss the one way in which members of several shapes fit.
    if (!layout.whole() && SeatsWouldDo(When::kNow))
      layout = {notes_.seats, static_cast<uint32_t>(notes_.seats.size()), notes_.seats_domain};
    if (layout.whole()) {
      verdict.layout = std::move(layout);
      return;
    }
    verdict.refusals = std::move(layout.refusals);
    const std::string own_name = DisplayName(state_, envoy_);
    std::erase_if(verdict.refusals, [&](const Refusal& it) {
      return it.rule == Rule::kNeverFits || (it.rule == Rule::kAskAhead && it.subject == own_name);
    });
    verdict.refusals.push_back(Shortage(layout.fitting));
    const DomainSpec& domain = gang_.spec.domain;
    if (!domain.keys.empty() && !domain.preferred) verdict.refusals.back().nearest_node = domain.keys.front();
  }

  void CompareWithCapacity(const Verdict& verdict) {
    bool exceeds = gang_.exceeds_capacity;
    if (!notes_.tried || notes_.landscape != state_.landscape) {
      notes_.landscape = state_.landscape;
      exceeds = !FitsOnceVacated(scene_, lineup_, Staying::kForeign);
      notes_.never_fits = exceeds && state_.declared_nodes > 0 && !FitsOnceVacated(scene_, lineup_, Staying::kNothing);
      // With several kinds, another way of packing might succeed.
      notes_.hopeless = exceeds && lineup_.kinds().size() == 1;
    }
    // That outlook packs in its own way and overlooks affinity and spread. The truth shows once the nodes are vacated.
    exceeds = exceeds || (NeedsNode(verdict.refusals) && (lineup_.kinds().size() > 1 || lineup_.HasHardRelations()) &&
                          IsVacated(scene_, lineup_));
    if (std::exchange(gang_.exceeds_capacity, exceeds) != exceeds) books_.gangs.status_due.Set(id_, books_.now);
  }

  void SearchVictims(Verdict& verdict) {
    const AccountId account = state_.applications[lineup_.application()].account;
    verdict.awaits_victims = IsPreempting(books_, id_) && SeatsWouldDo(When::kEventually) &&
                             !CheckAccount(state_, account, {lineup_.total()}, When::kEventually);
    if (verdict.awaits_victims) return;
    const Asker asker(state_, envoy_, lineup_.total(), books_.now);
    verdict.reclaims_at = asker.reclaims_at();
    if (!asker.MayPreempt()) return;
    Suspects suspects(state_, books_.victims, books_.refused_victims, scene_.effort,
                      [&](const VictimClass& victims) { return asker.WarrantFor(victims); });
    if (suspects.classes().empty()) return;
    verdict.plan = PlanEvictions(scene_, lineup_, suspects, books_.being_vacated.ids());
    if (verdict.plan && !verdict.plan->victims.empty())
      verdict.reason = suspects.WarrantOf(verdict.plan->victims.back())->reason;
    if (verdict.plan || !suspects.met_budget()) return;
    suspects.IgnoreBudgets();
    const std::optional<EvictionPlan> forbidden = PlanEvictions(scene_, lineup_, suspects, books_.being_vacated.ids());
    Trial trial(state_);
    const std::string budget = forbidden ? suspects.FirstBudgetToRefuse(trial, forbidden->victims) : "";
    if (!budget.empty()) verdict.refusals.push_back({Rule::kDisruptionBudget, budget});
  }

  Books& books_;
  State& state_;
  GangId id_;
  Gang& gang_;
  GangNotes& notes_;
  const Lineup& lineup_;
  TaskId envoy_;
  Scene scene_;
  Lift lift_;
};

}  // namespace

Verdict Judge(Books& books, GangId gang, const Lineup& lineup, GangId ahead, Effort& effort) {
  return Hearing(books, gang, lineup, effort).Judge(ahead);
}

}  // namespace berth
