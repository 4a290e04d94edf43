// The journal's format: the fields that are stored of each type, in order. Journals of every release must open, so a
// field is only ever added at the end of its list, and the values of enums stay as they are.
#pragma once

#include <boost/pfr/tuple_size.hpp>
#include <tuple>

#include "core/config/name_filter.h"
#include "core/journal/archive.h"
#include "core/journal/entries.h"

namespace berth::journal {

template <size_t kLeftOut = 0, typename Type, typename... Fields>
auto Stored(Type& /*whole*/, Fields&... fields) {
  static_assert(sizeof...(Fields) + kLeftOut == boost::pfr::tuple_size_v<Type>, "list the type's new field last");
  return std::tie(fields...);
}

struct StoredFields {
  // Records
  static auto Fields(SegmentHeader& it) { return Stored(it, it.engine, it.time, it.continues, it.partitions); }
  static auto Fields(SavedPartition& it) { return Stored(it, it.name, it.facts, it.image); }
  static auto Fields(Call& it) { return Stored(it, it.partition, it.time, it.input); }
  static auto Fields(Created& it) { return Stored(it, it.options); }
  static auto Fields(Configured& it) { return Stored(it, it.config, it.problem); }
  static auto Fields(Opened& it) { return Stored(it, it.session); }
  static auto Fields(Closed& it) { return Stored(it); }
  static auto Fields(Applied& it) { return Stored(it, it.batch); }
  static auto Fields(Worked& it) { return Stored(it); }
  static auto Fields(PartitionOptions& it) {
    return Stored(it, it.node_policy, it.finished_age, it.finished_count, it.gang_hold_after, it.max_concurrent_moves);
  }
  static auto Fields(Session& it) {
    return Stored(it, it.epoch, it.max_unconfirmed, it.wants_application_updates, it.dry_run);
  }

  // Configuration
  static auto Fields(PartitionConfig& it) {
    return Stored(it, it.name, it.root, it.rules, it.bin_pack, it.resource_weights, it.preemption_enabled,
                  it.quota_preemption_enabled);
  }
  static auto Fields(QueueConfig& it) {
    return Stored(it, it.name, it.parent, it.settings, it.submit_acl, it.admin_acl, it.child_template, it.limits,
                  it.children);
  }
  static auto Fields(QueueSettings& it) {
    return Stored(it, it.guaranteed, it.max, it.max_applications, it.properties, it.policy);
  }
  static auto Fields(QueuePolicy& it) {
    return Stored(it, it.fair_applications, it.priority_first, it.priority_fence, it.priority_offset, it.preemption,
                  it.priority_preemption, it.migration, it.preemption_delay, it.quota_preemption_delay);
  }
  static auto Fields(Acl& it) { return Stored(it, it.everyone, it.users, it.groups); }
  static auto Fields(LimitConfig& it) { return Stored(it, it.users, it.groups, it.max, it.max_applications); }
  static auto Fields(PlacementRule& it) {
    return Stored(it, it.kind, it.create, it.value, it.deny, it.users, it.groups, it.parent);
  }
  static auto Fields(NameFilter& it) { return Stored<1>(it, it.names, it.expression); }

  // Shapes
  static auto Fields(ShapeSpec& it) { return Stored<2>(it, it.request, it.constraints, it.relations); }
  static auto Fields(Constraints& it) {
    return Stored(it, it.node_selector, it.node_affinity, it.tolerations, it.tolerates_cordon, it.node_requirements,
                  it.preferred_nodes);
  }
  static auto Fields(Toleration& it) { return Stored(it, it.key, it.value, it.any_value, it.effect); }
  static auto Fields(Requirement& it) { return Stored(it, it.key, it.op, it.values); }
  static auto Fields(NodeTerm& it) { return Stored(it, it.labels, it.names); }
  static auto Fields(NodeRequirement& it) { return Stored(it, it.subject, it.terms); }
  static auto Fields(PreferredNodes& it) { return Stored(it, it.weight, it.term); }
  static auto Fields(Relations& it) {
    return Stored(it, it.affinity, it.anti_affinity, it.spread, it.tokens, it.preferred_neighbours,
                  it.preferred_spread);
  }
  static auto Fields(TaskSelector& it) { return Stored(it, it.labels, it.scopes, it.scope_labels); }
  static auto Fields(AffinityTerm& it) { return Stored(it, it.tasks, it.topology_key); }
  static auto Fields(Spread& it) {
    return Stored(it, it.term, it.max_skew, it.min_domains, it.ignores_node_selection, it.honours_taints,
                  it.by_default);
  }
  static auto Fields(PreferredNeighbours& it) { return Stored(it, it.weight, it.term); }
  static auto Fields(TokenSpec& it) { return Stored(it, it.is_port, it.pool, it.name, it.use); }

  // Batches
  static auto Fields(Batch& it) {
    return Stored(it, it.nodes, it.applications, it.gangs, it.tasks, it.confirmations, it.failures, it.releases,
                  it.removed_gangs, it.removed_applications, it.removed_nodes, it.budgets, it.removed_budgets,
                  it.disruption_failures, it.scopes, it.removed_scopes, it.moves, it.snapshot_complete);
  }
  static auto Fields(NodeSpec& it) {
    return Stored(it, it.name, it.capacity, it.labels, it.taints, it.cordoned, it.token_limits, it.tokens, it.rejected);
  }
  static auto Fields(Taint& it) { return Stored(it, it.key, it.value, it.effect); }
  static auto Fields(ScopeSpec& it) { return Stored(it, it.name, it.labels); }
  static auto Fields(ApplicationSpec& it) {
    return Stored(it, it.id, it.scope, it.user, it.create_time, it.queue, it.groups, it.tags, it.recorded_queue,
                  it.queue_quota);
  }
  static auto Fields(QueueQuota& it) { return Stored(it, it.max, it.guaranteed, it.max_applications); }
  static auto Fields(BudgetSpec& it) { return Stored(it, it.id, it.scope, it.selector, it.allowed); }
  static auto Fields(GangSpec& it) {
    return Stored(it, it.id, it.application, it.scope, it.groups, it.priority, it.create_time, it.preemption,
                  it.min_resources, it.domain, it.packing, it.zone_keys, it.line, it.line_delay, it.wait_timeout,
                  it.claim_timeout, it.fails_on_timeout, it.start_time, it.dissolved);
  }
  static auto Fields(GroupSpec& it) {
    return Stored(it, it.name, it.min, it.max, it.shape, it.labels, it.ranking_key, it.ranking_values, it.finished,
                  it.timed_out, it.slots);
  }
  static auto Fields(DomainSpec& it) {
    return Stored(it, it.keys, it.preferred, it.includes_unlabelled, it.surplus_may_leave);
  }
  static auto Fields(TaskSpec& it) {
    return Stored(it, it.id, it.application, it.shape, it.node, it.priority, it.create_time, it.name, it.scope,
                  it.labels, it.node_owned, it.preemption, it.reserved_node, it.end_time, it.gang, it.group,
                  it.placeholder, it.is_booking, it.mobility);
  }
  static auto Fields(PreemptionTerms& it) {
    return Stored(it, it.never_preempts, it.opted_out, it.originator, it.pinned);
  }
  static auto Fields(Confirmation& it) { return Stored(it, it.ask, it.attempt); }
  static auto Fields(Failure& it) { return Stored(it, it.ask, it.attempt, it.reason, it.outdated); }
  static auto Fields(DisruptionFailure& it) { return Stored(it, it.disruption, it.allocation, it.budget); }

  // Moves
  static auto Fields(MoveInputs& it) {
    return Stored(it, it.networks, it.removed_networks, it.ensembles, it.removed_ensembles, it.reports);
  }
  static auto Fields(Mobility& it) { return Stored(it, it.ensemble, it.workload, it.revision, it.owner, it.movable); }
  static auto Fields(NetworkSpec& it) { return Stored(it, it.name, it.links, it.paths); }
  static auto Fields(LinkSpec& it) {
    return Stored(it, it.name, it.source, it.target, it.bandwidth, it.delay, it.base_network, it.base_link);
  }
  static auto Fields(EnsembleSpec& it) {
    return Stored(it, it.id, it.application, it.scope, it.workloads, it.flows, it.move_penalty, it.version);
  }
  static auto Fields(WorkloadSpec& it) {
    return Stored(it, it.name, it.shape, it.labels, it.scores, it.moving, it.revision);
  }
  static auto Fields(FlowSpec& it) {
    return Stored(it, it.name, it.source, it.target, it.bandwidth, it.max_delay, it.route, it.route_bandwidth);
  }
  static auto Fields(RouteSpec& it) { return Stored(it, it.network, it.links); }
  static auto Fields(MigrationReport& it) {
    return Stored(it, it.id, it.step, it.allocation, it.to, it.message, it.from, it.mobility, it.claimed,
                  it.application, it.scope, it.request);
  }

  // Decisions
  static auto Fields(Decisions& it) {
    return Stored<2>(it, it.placements, it.waiting, it.rejections, it.reservations, it.disruptions, it.gangs,
                     it.migrations, it.plans, it.application_updates);
  }
  static auto Fields(ApplicationUpdate& it) { return Stored(it, it.application, it.stage, it.time); }
  static auto Fields(Placement& it) {
    return Stored(it, it.ask, it.node, it.attempt, it.application, it.queue, it.user, it.gang_start_time);
  }
  static auto Fields(Waiting& it) { return Stored(it, it.asks, it.refusals, it.repeats); }
  static auto Fields(Refusal& it) {
    return Stored(it, it.rule, it.subject, it.needed, it.available, it.nodes, it.nearest_node, it.queue, it.user,
                  it.group, it.limit, it.used);
  }
  static auto Fields(Rejection& it) { return Stored(it, it.kind, it.id, it.reason); }
  static auto Fields(Reservation& it) { return Stored(it, it.ask, it.node); }
  static auto Fields(Disruption& it) {
    return Stored(it, it.id, it.ask, it.victims, it.reason, it.ask_name, it.queue, it.gang);
  }
  static auto Fields(GangStatus& it) {
    return Stored(it, it.id, it.state, it.start_time, it.groups, it.domain, it.refusals, it.needs_nodes,
                  it.exceeds_capacity);
  }
  static auto Fields(GroupStatus& it) { return Stored(it, it.name, it.placed, it.slots, it.missing, it.timed_out); }
  static auto Fields(Migration& it) {
    return Stored(it, it.id, it.state, it.allocation, it.from, it.to, it.ensemble, it.workload, it.overlaps, it.reason,
                  it.message);
  }
  static auto Fields(EnsemblePlan& it) {
    return Stored(it, it.ensemble, it.version, it.state, it.exact, it.score, it.workloads, it.flows, it.message,
                  it.workload, it.flow, it.refusals, it.solve_time);
  }
  static auto Fields(WorkloadPlan& it) { return Stored(it, it.name, it.node, it.current_node, it.startable); }
  static auto Fields(FlowPlan& it) { return Stored(it, it.name, it.route, it.delay, it.served); }

  static void Write(Encoder<StoredFields>& encoder, const Labels& labels) {
    size_t count = 0;
    for (auto label = labels.begin(); label != Labels::end(); ++label) ++count;
    encoder.Write(count);
    for (const Labels::Label& label : labels) encoder.Write(label);
  }
  static void Read(Decoder<StoredFields>& decoder, Labels& labels) {
    const auto texts = decoder.Next<TextMap>();
    std::vector<Labels::Label> views(texts.begin(), texts.end());
    labels = Labels(absl::MakeSpan(views));
  }

  // What was left out is derived.
  static bool Mend(NameFilter& filter) { return CompileExpression(filter).ok(); }
  static bool Mend(ShapeSpec& shape) {
    shape = *MakeShape(std::move(shape.request), std::move(shape.constraints), std::move(shape.relations));
    return true;
  }
};

}  // namespace berth::journal
