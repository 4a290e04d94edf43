#include "core/sim/simulated_shim.h"

#include <algorithm>

#include "core/sim/checker.h"
#include "core/sim/preemption_checker.h"
#include "core/sim/reference_scheduler.h"

namespace berth::sim {

void SimulatedShim::Send(Batch batch) {
  world_.NoteWhatRan();
  partition_.Apply(std::move(batch), world_.now);
  Listen();
}

void SimulatedShim::Configure() { partition_.Configure(world_.config, "", world_.now); }

void SimulatedShim::Reconnect(bool core_restarts) {
  partition_.Close();
  if (core_restarts) {
    partition_ = Partition();
    world_.ran.clear();
    folded_.clear();
  }
  told_.clear();
  session_ = {.epoch = session_.epoch + dice_.Below(2), .max_unconfirmed = dice_.OneIn(2) ? 0U : 1U + dice_.Below(20)};
  Expect(partition_.Open(session_).ok(), "a newer stream was refused");

  std::vector<Batch> parts(3);
  for (const auto& [name, node] : world_.nodes) dice_.Pick(parts).nodes.push_back(node);
  for (const auto& [id, application] : world_.applications) dice_.Pick(parts).applications.push_back(application);
  for (const auto& [name, labels] : world_.scopes) dice_.Pick(parts).scopes.push_back({name, labels});
  dice_.Pick(parts).budgets = {world_.budget};
  for (auto& [id, work] : world_.tasks) {
    if (std::exchange(work.attempt, 0) != 0 && dice_.OneIn(2)) work.spec.node.clear();
    if (std::exchange(work.disruption, 0) != 0) work.leaving_until = 0;
    if (core_restarts) work = {.spec = work.spec, .leaving_until = work.leaving_until};
    dice_.Pick(parts).tasks.push_back(work.spec);
    // It counts again once the core has confirmed it.
    work.spec.reserved_node.clear();
  }
  const Batch* configured_after = &dice_.Pick(parts);
  for (Batch& part : parts) {
    Send(part);
    if (&part == configured_after) Configure();
    Expect(!partition_.HasWork(world_.now), "the engine works before the snapshot is complete");
  }
  Send({.snapshot_complete = true});
}

bool SimulatedShim::WindowIsFull() const {
  const auto unconfirmed =
      std::ranges::count_if(world_.tasks, [](const auto& task) { return task.second.attempt != 0; });
  return session_.max_unconfirmed != 0 && unconfirmed >= session_.max_unconfirmed;
}

void SimulatedShim::Work(int64_t effort) {
  partition_.Work(world_.now, effort);
  CheckFreeRoom(partition_);
  Listen();
}

void SimulatedShim::Listen() {
  const Decisions said = partition_.TakeDecisions();
  Expect(said.rejections.empty(), "good input was rejected");
  for (const events::Batch::Piece& piece : said.events.pieces()) {
    events::Record first;
    events::Unpack(piece.bytes, first, [&](const events::Record& record) { Fold(record); });
  }
  for (const Reservation& lost : said.reservations) {
    if (lost.node.empty()) world_.tasks.at(lost.ask).spec.reserved_node.clear();
  }
  for (const Placement& placement : said.placements) OnPlacement(placement);
  for (const Reservation& reservation : said.reservations) {
    if (!reservation.node.empty()) OnReservation(reservation, said.disruptions);
  }
  for (const Waiting& waiting : said.waiting) {
    for (const std::string& ask : waiting.asks) told_[ask] = waiting.refusals;
  }
}

void SimulatedShim::Fold(const events::Record& record) {
  const bool reserved = record.kind.detail == events::Detail::kNodeReservation;
  if (!reserved && record.kind.detail != events::Detail::kNodeAllocation) return;
  const std::string key = (reserved ? "reserved " : "") + std::string(record.Reference());
  const std::pair seat(std::string(record.Object()), NamedAmounts(record.amounts.begin(), record.amounts.end()));
  if (record.kind.change == events::Change::kAdd) {
    Expect(folded_.emplace(key, seat).second, "the history adds " + key + " twice");
  } else {
    Expect(folded_[key] == seat, "the history removes " + key + " from where it was not");
    folded_.erase(key);
  }
}

void SimulatedShim::CheckHistory() const {
  decltype(folded_) seats;
  for (const auto& [id, work] : world_.tasks) {
    if (!work.spec.node.empty()) seats[id] = {work.spec.node, work.spec.shape->request};
    if (!work.spec.reserved_node.empty()) seats["reserved " + id] = {work.spec.reserved_node, work.spec.shape->request};
  }
  Expect(seats == folded_, "the history does not add up to the allocations and reservations");
}

void SimulatedShim::OnPlacement(const Placement& placement) {
  const std::string& made = history_.emplace_back(placement.ask + "@" + placement.node);
  World::Work& work = world_.tasks.at(placement.ask);
  Expect(work.spec.node.empty(), made + " though it has a node");
  Expect(FitsOn(world_, placement.ask, placement.node, When::kNow),
         made + " against a rule, over a limit or without room");
  Expect(!WindowIsFull(), "too many placements are unconfirmed");
  if (work.spec.reserved_node != placement.node) {
    const std::string wanted = NextPlacement(world_);
    Expect(made == wanted, std::string("the engine placed ").append(made).append(", the reference ").append(wanted));
  }
  work.spec.node = placement.node;
  work.spec.reserved_node.clear();
  work.attempt = placement.attempt;
  world_.NoteWhatRan();
  told_.erase(placement.ask);
}

void SimulatedShim::OnReservation(const Reservation& reservation, const std::vector<Disruption>& disruptions) {
  const auto disruption = std::ranges::find(disruptions, reservation.ask, &Disruption::ask);
  if (disruption != disruptions.end()) {
    CheckDisruption(world_, *disruption, reservation.node);
    for (const std::string& victim : disruption->victims) {
      world_.tasks.at(victim).disruption = disruption->id;
      world_.tasks.at(victim).leaving_until = world_.now + (120 * kSecond);
      history_.push_back("-" + victim);
    }
  }
  // An ask whose affinity is to a task that is leaving fits only now, and is placed next.
  const auto fits = [&](When when) { return FitsOn(world_, reservation.ask, reservation.node, when); };
  Expect(fits(When::kEventually) || fits(When::kNow), reservation.ask + " reserved in vain");
  world_.tasks.at(reservation.ask).spec.reserved_node = reservation.node;
}

void SimulatedShim::Settle() {
  for (int slices = 0; partition_.HasWork(world_.now); ++slices) {
    Expect(slices < 10'000, "the engine never comes to rest");
    Work(1 + dice_.Below(5000));
  }
  if (WindowIsFull()) return;
  const std::string missed = NextPlacement(world_);
  Expect(missed.empty(), "the engine rests although it could place " + missed);
  for (const auto& [id, work] : world_.tasks) {
    const std::string& node = work.spec.reserved_node;
    if (node.empty()) continue;
    Expect(FitsOn(world_, id, node, When::kEventually), id + " keeps a reservation in vain");
    Expect(!FitsOn(world_, id, node, When::kNow), id + " does not take its reserved room");
  }
}

void SimulatedShim::Rest() {
  Settle();
  for (int wakes = 0; partition_.NextDeadline() <= world_.now + (10 * kSecond); ++wakes) {
    Expect(wakes < 1000, "the engine keeps waking without input");
    world_.now = partition_.NextDeadline();
    Settle();
  }
  CheckReasons(world_, partition_, told_);
}

}  // namespace berth::sim
