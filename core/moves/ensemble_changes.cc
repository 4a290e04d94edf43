#include "core/moves/ensemble_changes.h"

#include <algorithm>

#include "core/census/selections.h"
#include "core/census/shapes.h"
#include "core/moves/bookings.h"
#include "core/moves/migrations.h"
#include "core/moves/routes.h"

namespace berth {
namespace {

bool AreAlike(const WorkloadSpec& left, const WorkloadSpec& right) {
  const auto parts = [](const WorkloadSpec& it) {
    return std::tie(it.name, it.shape->key, it.labels, it.scores, it.moving, it.revision);
  };
  return parts(left) == parts(right);
}

bool IsEdit(const Ensemble& known, const EnsembleSpec& spec) {
  const auto terms = [](const EnsembleSpec& it) { return std::tie(it.application, it.scope, it.move_penalty); };
  const auto needs = [](const FlowSpec& it) {
    return std::tie(it.name, it.source, it.target, it.bandwidth, it.max_delay);
  };
  return terms(known.spec) != terms(spec) ||
         !std::ranges::equal(known.workloads, spec.workloads, AreAlike, &Workload::spec) ||
         !std::ranges::equal(known.flows, spec.flows, {}, [&](const Flow& it) { return needs(it.spec); }, needs);
}

void ReleaseRows(State& state, ShapeId shape, IdentityId identity) {
  if (!shape) return;
  Release(state, shape);
  Release(state, identity);
}

void Drop(const MoveContext& context, Workload& workload) {
  constexpr const char* kWhy = "The workload has been removed.";
  Unbook(context.books, workload.booking);
  if (!workload.move.empty()) CancelMove(context.books, context.moves.moves.at(workload.move), kWhy);
  AnswerRequest(context, workload.request, Migration::State::kRefused, kWhy);
  ReleaseRows(context.books.state, workload.shape, workload.identity);
}

void Rewrite(Books& books, Workload& workload, WorkloadSpec spec) {
  if (workload.spec.revision != spec.revision) {
    workload.seen_request.reset();
    workload.revised_in_move = !workload.move.empty();
    // A migration goes on, and its copy is checked when it claims the room.
    if (workload.move.empty()) Unbook(books, workload.booking);
  }
  if (workload.spec.revision != spec.revision || workload.spec.scores != spec.scores) workload.pinned_to.clear();
  workload.spec = std::move(spec);
  workload.undone = 0;
  workload.retry_at = 0;
}

void SetWorkloads(const MoveContext& context, Ensemble& ensemble, std::vector<WorkloadSpec> specs) {
  std::vector<Workload> old = std::exchange(ensemble.workloads, {});
  std::map<std::string, uint32_t> left = std::exchange(ensemble.positions, {});
  for (WorkloadSpec& spec : specs) {
    ensemble.positions[spec.name] = ensemble.workloads.size();
    const auto known = left.extract(spec.name);
    Workload& workload = ensemble.workloads.emplace_back(known ? std::move(old[known.mapped()]) : Workload{});
    Rewrite(context.books, workload, std::move(spec));
    LearnFromCopies(context.books.state, ensemble, workload, {});
  }
  for (const auto& [name, position] : left) Drop(context, old[position]);
}

void SetFlows(Ensemble& ensemble, std::vector<FlowSpec> specs) {
  std::map<std::string, Grant> active;
  for (Flow& flow : ensemble.flows) active[flow.spec.name] = std::move(flow.active);
  ensemble.flows.clear();
  for (FlowSpec& spec : specs) {
    Grant grant =
        active.try_emplace(spec.name, Grant{spec.route, spec.route_bandwidth.value_or(spec.bandwidth)}).first->second;
    grant.bandwidth = std::min(grant.bandwidth, spec.bandwidth);
    ensemble.flows.push_back({std::move(spec), grant, grant});
  }
}

}  // namespace

void UpsertEnsemble(const MoveContext& context, EnsembleSpec spec) {
  MoveState& moves = context.moves;
  const auto [entry, added] = moves.ensembles.try_emplace(spec.id);
  Ensemble& ensemble = entry->second;
  ensemble.snapshot = context.books.state.snapshot;
  moves.stirred.insert(spec.id);
  if (!added && !IsEdit(ensemble, spec)) {
    ensemble.spec.version = std::move(spec.version);
    return;
  }
  std::vector<WorkloadSpec> workloads = std::exchange(spec.workloads, {});
  std::vector<FlowSpec> flows = std::exchange(spec.flows, {});
  ensemble.spec = std::move(spec);
  SetWorkloads(context, ensemble, std::move(workloads));
  SetFlows(ensemble, std::move(flows));
  TakeBandwidth(moves.fabric, ensemble);
  ensemble.edited = true;
  SolveSoon(moves, ensemble, true);
}

void RemoveEnsemble(const MoveContext& context, const std::string& id) {
  MoveState& moves = context.moves;
  auto removed = moves.ensembles.extract(id);
  if (!removed) return;
  Ensemble& ensemble = removed.mapped();
  for (Workload& workload : ensemble.workloads) Drop(context, workload);
  moves.fabric.Take(ensemble.traffic, -1);
  moves.alarms.erase({ensemble.alarm, ensemble.spec.id});
  std::erase(moves.due, ensemble.spec.id);
  std::erase(moves.solving, ensemble.spec.id);
}

void SolveSoon(MoveState& moves, Ensemble& ensemble, bool restarts) {
  ensemble.superseded |= restarts;
  if (restarts && ensemble.solve) {
    ensemble.solve.reset();
    std::erase(moves.solving, ensemble.spec.id);
  }
  if (ensemble.due && !ensemble.is_retry) return;
  if (std::exchange(ensemble.due, true)) std::erase(moves.due, ensemble.spec.id);
  ensemble.is_retry = false;
  const auto is_retry = [&](const std::string& id) { return moves.ensembles.at(id).is_retry; };
  moves.due.insert(std::ranges::partition_point(moves.due, std::not_fn(is_retry)), ensemble.spec.id);
}

void SetAlarm(MoveState& moves, Ensemble& ensemble, Nanos time) {
  if (time >= ensemble.alarm) return;
  moves.alarms.erase({ensemble.alarm, ensemble.spec.id});
  moves.alarms.emplace(ensemble.alarm = time, ensemble.spec.id);
}

void LearnFromCopies(State& state, const Ensemble& ensemble, Workload& workload, const Copies& copies) {
  std::shared_ptr<const ShapeSpec> shape = workload.spec.shape;
  const Labels* labels = &workload.spec.labels;
  for (const TaskId id : {copies.source, copies.running, copies.ask}) {
    if (!id || state.tasks[id].mobility->revision != workload.spec.revision) continue;
    const Task& task = state.tasks[id];
    workload.seen_request = state.shapes[task.shape].spec->request;
    if (id != copies.ask) continue;
    shape = state.shapes[task.shape].spec;
    labels = &state.identities[task.identity].labels;
  }
  if (workload.seen_request && *workload.seen_request != shape->request)
    shape = MakeShape(*workload.seen_request, shape->constraints, shape->relations);
  const ShapeId old_shape = std::exchange(workload.shape, AcquireShape(state, shape, ensemble.spec.scope));
  ReleaseRows(state, old_shape, std::exchange(workload.identity, AcquireIdentity(state, ensemble.spec.scope, *labels)));
}

Workload* FindWorkload(MoveState& moves, const std::string& ensemble, const std::string& name) {
  const auto found = moves.ensembles.find(ensemble);
  if (found == moves.ensembles.end() || !found->second.positions.contains(name)) return nullptr;
  return &found->second.workloads[found->second.positions[name]];
}

}  // namespace berth
