#include "core/moves/steps.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/moves/bookings.h"
#include "core/moves/ensemble_changes.h"
#include "core/moves/migrations.h"
#include "core/moves/motive.h"
#include "core/moves/routes.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

using Reason = Migration::Reason;
using Positions = std::vector<uint32_t>;

// In a cluster that keeps changing a large ensemble is never without a search, so it goes on by its last plan.
bool AwaitsSearch(const Ensemble& ensemble) {
  return ensemble.superseded || ((ensemble.due || ensemble.solve) && !ensemble.is_large);
}

class Stepper {
 public:
  Stepper(const MoveContext& context, Ensemble& ensemble)
      : context_(context),
        books_(context.books),
        scene_(context.scene()),
        ensemble_(ensemble),
        copies_(FindCopies(context, ensemble)),
        forms_(scene_) {}

  void Run() {
    Positions starters;
    Positions movers;
    for (uint32_t i = 0; i < copies_.size(); ++i) {
      const Workload& workload = ensemble_.workloads[i];
      const Copies& copies = copies_[i];
      if (copies.is_absent() && !workload.booking && (ensemble_.solved() || !workload.last_node.empty()))
        starters.push_back(i);
      if (ensemble_.solved() && copies.running && workload.move.empty() &&
          (copies.position != workload.target || copies.is_outdated))
        movers.push_back(i);
    }
    if (starters.empty() && movers.empty()) return;
    AddForms(ensemble_, forms_);
    if (!ensemble_.solved()) return Restart(starters);
    // Even while a search is due, or the backlog would take the room of a copy that has just gone.
    blocked_ = Start(starters);
    if (AwaitsSearch(ensemble_)) return;
    std::erase_if(movers, [&](uint32_t i) { return IsHeld(i); });
    KeepPartnersTogether(movers);
    AwaitBandwidth(movers);
    std::erase_if(movers, [&](uint32_t i) { return !IsBlocked(i); });
    if (movers.empty() || HasDepartures(books_, ensemble_)) return;
    blocked_.insert(blocked_.end(), movers.begin(), movers.end());
    if (Swap(movers) || TakeDetour(movers)) {
      ensemble_.waits_for.clear();
    } else if (!ensemble_.waits_for.empty() && blocked_.size() > 1) {
      ensemble_.waits_for += " No node has spare room for a move out of the way.";
    }
  }

 private:
  [[nodiscard]] bool Overlaps(uint32_t i) const { return ensemble_.workloads[i].spec.moving == Moving::kOverlapping; }
  [[nodiscard]] NodeId TargetOf(uint32_t i) const { return FindDeclared(books_.state, ensemble_.workloads[i].target); }

  void Wait(uint32_t i, absl::string_view why) {
    const Workload& workload = ensemble_.workloads[i];
    const char* step = copies_[i].position == workload.target ? "be replaced on " : "move to ";
    const std::string text = absl::StrCat("Workload ", workload.spec.name, " waits to ",
                                          copies_[i].running ? step : "start on ", workload.target, ". ", why);
    AnswerRequest(context_, workload.request, Migration::State::kWaiting, text);
    if (ensemble_.waits_for.empty()) ensemble_.waits_for = text;
  }

  // Which of them fit on their targets once their own old copies have gone.
  std::vector<bool> FitInstead(const Positions& workloads, std::optional<Refusal>& refusal) {
    Lift lift(scene_);
    std::vector<Arrival> arrivals;
    for (const uint32_t i : workloads) {
      lift.Add(copies_[i].running);
      for (const TaskId id : copies_[i].ending) lift.Add(books_.state.tasks[id].leaving ? id : TaskId{});
      arrivals.push_back({forms_[i], TargetOf(i)});
    }
    return FitTogether(scene_, arrivals, refusal);
  }

  // If nothing of the ensemble runs, it is all or none. Returns those that nodes refuse.
  Positions Start(Positions starters) {
    const bool is_whole = starters.size() == copies_.size();
    std::erase_if(starters, [&](uint32_t i) {
      const Nanos from = ensemble_.workloads[i].book_from;
      if (from <= books_.now) return false;
      SetAlarm(context_.moves, ensemble_, from);
      Wait(i, "Its ask did not fit into the room that was reserved for it.");
      return true;
    });
    if (starters.empty() || (is_whole && starters.size() < copies_.size())) return {};
    if (const std::optional<Refusal> refusal = CheckGrowth(books_, ensemble_, copies_, starters)) {
      Wait(starters.front(), DescribeGroupRefusal(*refusal));
      return {};
    }
    std::optional<Refusal> refusal;
    const std::vector<bool> fits = FitInstead(starters, refusal);
    Positions refused;
    for (size_t k = 0; k < starters.size(); ++k) {
      const uint32_t i = starters[k];
      Workload& workload = ensemble_.workloads[i];
      if (!fits[k]) {
        if (refused.empty() && refusal) Wait(i, DescribeNodeRefusal(workload.target, *refusal));
        refused.push_back(i);
      } else if (!refusal || !is_whole) {
        workload.booking = Book(books_, workload.target, workload.shape, workload.identity,
                                copies_[i].ending.empty() ? PayerOf(books_, ensemble_) : "");
      }
    }
    return refused;
  }

  // Without a plan, what has run starts again where it ran. One that has no flows may go anywhere.
  void Restart(const Positions& starters) {
    for (const uint32_t i : starters) {
      Workload& workload = ensemble_.workloads[i];
      workload.target = workload.last_node;
      if (Start({i}).empty() || HasFlows(ensemble_, i)) continue;
      if (const NodeId node = scene_.finder.Find(books_.state, forms_[i].variant, scene_.effort)) {
        workload.target = books_.state.nodes[node].name;
        Start({i});
      }
    }
  }

  [[nodiscard]] bool IsForGain(uint32_t i) const { return Motivate(i).reason == Reason::kBetterPlan; }

  bool IsHeld(uint32_t i) {
    if (!ensemble_.is_held || ensemble_.held_until <= books_.now || !IsForGain(i)) return false;
    SetAlarm(context_.moves, ensemble_, ensemble_.held_until);
    ensemble_.waits_for = "The group has moved lately, so it moves again only if this plan stays the best for a while.";
    return true;
  }

  // Half a plan can break the flows that work now. So for gain alone, none that has one goes before all of them can.
  void KeepPartnersTogether(Positions& movers) {
    if (!ensemble_.is_voluntary || !ensemble_.is_held) return;
    const auto is_partner = [&](uint32_t i) {
      return HasFlows(ensemble_, i) || NeedsCompany(books_.state.shapes[forms_[i].variant]);
    };
    for (const uint32_t i : movers) {
      const std::string hindrance = is_partner(i) ? FindLastingHindrance({i}) : "";
      if (hindrance.empty()) continue;
      Wait(i, hindrance);
      std::erase_if(movers, is_partner);
      return;
    }
  }

  // If they all wait for each other's bandwidth, they go, and their flows follow.
  void AwaitBandwidth(Positions& movers) {
    Positions ready;
    Positions waiting;
    for (const uint32_t i : movers)
      (LacksBandwidthToMove(context_.moves.fabric, ensemble_, copies_, i) ? waiting : ready).push_back(i);
    if (ready.empty() && !HasDepartures(books_, ensemble_)) return;
    for (const uint32_t i : waiting) Wait(i, "Its channels need bandwidth that another step has yet to free.");
    movers = std::move(ready);
  }

  // What keeps these migrations from beginning together, and does not pass by itself soon. Empty if nothing does.
  std::string FindLastingHindrance(const Positions& movers) {
    std::vector<TaskId> stopped;
    for (const uint32_t i : movers) {
      if (const Nanos retry = ensemble_.workloads[i].retry_at; retry > books_.now) {
        SetAlarm(context_.moves, ensemble_, retry);
        return "Its last migration was undone, and it will be tried again.";
      }
      if (!Overlaps(i)) stopped.push_back(copies_[i].running);
    }
    if (const std::optional<Refusal> refusal = CheckGrowth(books_, ensemble_, copies_, movers))
      return DescribeGroupRefusal(*refusal);
    return CheckBudgetsFor(books_.state, stopped);
  }

  // The same for anything but nodes.
  std::string FindHindrance(const Positions& movers) {
    if (std::string lasting = FindLastingHindrance(movers); !lasting.empty()) return lasting;
    // Each step is checked against the others as they run, and not as they will.
    const auto needs_company = [&](uint32_t i) { return NeedsCompany(books_.state.shapes[forms_[i].variant]); };
    if (std::ranges::any_of(movers, needs_company) && HasDepartures(books_, ensemble_))
      return "Its rules depend on another workload, which is being moved.";
    return CheckConcurrency(context_, movers.size());
  }

  std::optional<Refusal> CheckTarget(uint32_t i) {
    return CheckStep(context_, ensemble_, forms_[i].variant, TargetOf(i), copies_[i].running, Overlaps(i));
  }

  // Begins its migration if it can. Returns whether its target refuses it.
  bool IsBlocked(uint32_t i) {
    const std::string& target = ensemble_.workloads[i].target;
    if (const std::optional<Refusal> refusal = CheckTarget(i)) {
      Wait(i, DescribeNodeRefusal(target, *refusal));
      return true;
    }
    const std::string hindrance = FindHindrance({i});
    hindrance.empty() ? Begin(i, Motivate(i)) : Wait(i, hindrance);
    return false;
  }

  [[nodiscard]] Migration Motivate(uint32_t i) const {
    return FindMotive(context_, ensemble_, ensemble_.workloads[i], copies_[i]);
  }

  void Begin(uint32_t i, Migration about) {
    Workload& workload = ensemble_.workloads[i];
    about.overlaps = Overlaps(i);
    if (about.reason == Reason::kRequested) {
      about.id = std::exchange(workload.request, "");
      workload.pinned_to = about.to;
    }
    if (IsForGain(i) && about.reason != Reason::kRequested && std::exchange(ensemble_.is_held, false)) {
      ++ensemble_.heat;
      ensemble_.heated_at = books_.now;
    }
    workload.booking = Book(books_, about.to, workload.shape, workload.identity, "");
    Move& move = AddMove(context_, copies_[i].running, std::move(about));
    workload.move = move.about.id;
    SendMove(books_, move);
    if (!ensemble_.solve) return;
    // The search began from where this one was.
    SolveSoon(context_.moves, ensemble_, true);
    ensemble_.superseded = false;
  }

  // Workloads that stop first can take each other's room, if they all stop.
  bool Swap(Positions movers) {
    std::erase_if(movers, [&](uint32_t i) { return Overlaps(i); });
    for (std::optional<Refusal> refusal; !movers.empty();) {
      const std::vector<bool> fits = FitInstead(movers, refusal);
      if (!refusal) break;
      size_t k = 0;
      std::erase_if(movers, [&](uint32_t /*i*/) { return !fits[k++]; });
    }
    bool any = false;
    while (!movers.empty()) {
      const Positions ring = TakeRing(movers);
      if (const std::string hindrance = FindHindrance(ring); !hindrance.empty()) {
        ensemble_.waits_for = absl::StrCat(ring.size(), " workloads must stop together to change places. ", hindrance);
        continue;
      }
      for (const uint32_t i : ring) Begin(i, Motivate(i));
      any = true;
    }
    return any;
  }

  // Removes and returns the first, with all that share a node with it or with each other.
  Positions TakeRing(Positions& movers) const {
    Positions ring;
    std::set<std::string> nodes = {copies_[movers.front()].position};
    const auto joins = [&](uint32_t i) {
      const std::string& target = ensemble_.workloads[i].target;
      if (!nodes.contains(copies_[i].position) && !nodes.contains(target)) return false;
      nodes.insert({copies_[i].position, target});
      ring.push_back(i);
      return true;
    };
    while (std::erase_if(movers, joins) > 0) {
    }
    return ring;
  }

  // Moves one aside, if that lets another take its step.
  bool TakeDetour(const Positions& movers) {
    for (const uint32_t i : movers) {
      if (ensemble_.workloads[i].spec.moving == Moving::kNever) continue;
      const NodeId spare = FindElsewhere(scene_, forms_[i].variant, copies_[i].running, Overlaps(i));
      const std::optional<uint32_t> helped = spare ? FindHelped(i, spare) : std::nullopt;
      if (!helped || !FindHindrance({i}).empty()) continue;
      if (copies_[*helped].running && !FindLastingHindrance({*helped}).empty()) continue;
      Begin(i, {.to = books_.state.nodes[spare].name,
                .reason = Reason::kDetour,
                .message = absl::StrCat("It makes way for ", ensemble_.workloads[*helped].spec.name,
                                        ", and goes on to ", ensemble_.workloads[i].target, " afterwards.")});
      return true;
    }
    return false;
  }

  // A step that could be taken if the workload were on the spare node. It may be its own next one.
  std::optional<uint32_t> FindHelped(uint32_t i, NodeId spare) {
    const TaskId source = std::exchange(copies_[i].running, {});
    std::optional<uint32_t> helped;
    {
      Lift lift(scene_);
      lift.Add(source);
      Rehearsal rehearsal(scene_, {});
      rehearsal.Put(forms_[i], spare);
      const auto found = std::ranges::find_if(blocked_, [&](uint32_t other) { return !CheckTarget(other); });
      if (found != blocked_.end()) helped = *found;
    }
    copies_[i].running = source;
    return helped;
  }

  const MoveContext& context_;
  Books& books_;
  Scene scene_;
  Ensemble& ensemble_;
  std::vector<Copies> copies_;
  Forms forms_;
  Positions blocked_;  // Refused by their targets.
};

}  // namespace

void TakeSteps(const MoveContext& context, Ensemble& ensemble) {
  const std::string before = std::exchange(ensemble.waits_for, "");
  if (!ensemble.edited) Stepper(context, ensemble).Run();
  // Migrations were not looked at.
  if (AwaitsSearch(ensemble) && ensemble.waits_for.empty()) ensemble.waits_for = before;
}

}  // namespace berth
