#include "core/rpc/decisions_encoder.h"

#include "berth/v1/scheduler.pb.h"
#include "common/utf8.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

constexpr size_t kMessageBytes = size_t{1} << 20;

// Serialised messages concatenate, so items are appended one at a time through one reused message.
class Messages {
 public:
  v1::Decisions& item() { return item_; }

  void AppendItem() {
    if (messages_.empty() || messages_.back().size() >= kMessageBytes) messages_.emplace_back();
    item_.AppendToString(&messages_.back());
    item_.Clear();
  }

  std::vector<std::string> Take() { return std::move(messages_); }

 private:
  v1::Decisions item_;
  std::vector<std::string> messages_;
};

void EncodeGang(const GangStatus& status, v1::GangStatus& out) {
  out.set_id(status.id);
  out.set_state(static_cast<v1::GangStatus::State>(status.state));
  out.set_start_time(status.start_time);
  for (const GroupStatus& group : status.groups) {
    v1::GroupStatus& encoded = *out.add_groups();
    encoded.set_name(group.name);
    encoded.set_placed(group.placed);
    encoded.mutable_slots()->insert(group.slots.begin(), group.slots.end());
    encoded.set_missing(group.missing);
    encoded.set_timed_out(group.timed_out);
  }
  out.set_domain(status.domain);
  EncodeRefusals(status.refusals, *out.mutable_refusals());
  if (!status.refusals.empty()) out.set_message(RepairUtf8(DescribeRefusals(status.refusals)));
  out.set_needs_nodes(status.needs_nodes);
  out.set_exceeds_capacity(status.exceeds_capacity);
}

void EncodeMigration(const Migration& migration, v1::Migration& out) {
  out.set_id(migration.id);
  out.set_state(static_cast<v1::Migration::State>(migration.state));
  out.set_allocation_id(migration.allocation);
  out.set_from(migration.from);
  out.set_to(migration.to);
  out.set_ensemble(migration.ensemble);
  out.set_workload(migration.workload);
  out.set_overlaps(migration.overlaps);
  out.set_reason(static_cast<v1::Migration::Reason>(migration.reason));
  out.set_message(RepairUtf8(migration.message));
}

void EncodePlan(const EnsemblePlan& plan, v1::Plan& out) {
  out.set_ensemble(plan.ensemble);
  out.set_version(plan.version);
  out.set_state(static_cast<v1::Plan::State>(plan.state));
  out.set_exact(plan.exact);
  out.set_score(static_cast<double>(plan.score) / kWholeScore);
  for (const WorkloadPlan& workload : plan.workloads) {
    v1::WorkloadPlan& encoded = *out.add_workloads();
    encoded.set_name(workload.name);
    encoded.set_node(workload.node);
    encoded.set_current_node(workload.current_node);
    encoded.set_startable(workload.startable);
  }
  for (const FlowPlan& flow : plan.flows) {
    v1::FlowPlan& encoded = *out.add_flows();
    encoded.set_name(flow.name);
    if (!flow.route.links.empty()) encoded.mutable_route()->set_network(flow.route.network);
    for (const std::string& link : flow.route.links) encoded.mutable_route()->add_links(link);
    encoded.set_delay(flow.delay);
    encoded.set_served(flow.served);
  }
  out.set_message(RepairUtf8(plan.message));
  out.set_workload(plan.workload);
  out.set_flow(plan.flow);
  EncodeRefusals(plan.refusals, *out.mutable_refusals());
  out.set_solve_time(plan.solve_time);
}

}  // namespace

void EncodeRefusals(const Refusals& refusals, google::protobuf::RepeatedPtrField<v1::Refusal>& out) {
  for (Refusal& refusal : MostTelling(refusals)) {
    v1::Refusal& encoded = *out.Add();
    encoded.set_rule(static_cast<v1::Refusal::Rule>(refusal.rule));
    encoded.set_subject(RepairUtf8(refusal.subject));
    encoded.set_needed(refusal.needed);
    encoded.set_available(refusal.available);
    encoded.set_nodes(refusal.nodes);
    encoded.set_nearest_node(std::move(refusal.nearest_node));
    encoded.set_queue(std::move(refusal.queue));
    encoded.set_user(std::move(refusal.user));
    encoded.set_group(std::move(refusal.group));
    encoded.set_limit(refusal.limit);
    encoded.set_used(refusal.used);
  }
}

std::vector<std::string> EncodeDecisions(Decisions decisions) {
  Messages messages;
  for (Rejection& rejection : decisions.rejections) {
    v1::Rejection& encoded = *messages.item().add_rejections();
    encoded.set_kind(static_cast<v1::Rejection::Kind>(rejection.kind));
    encoded.set_id(std::move(rejection.id));
    encoded.set_reason(std::move(rejection.reason));
    messages.AppendItem();
  }
  for (const ConfigurationResult& result : decisions.configuration_results) {
    v1::ConfigurationResult& encoded = *messages.item().add_configuration_results();
    encoded.set_version(result.version);
    // A parser may quote half a character.
    encoded.set_error(RepairUtf8(result.error));
    for (const std::string& warning : result.warnings) encoded.add_warnings(RepairUtf8(warning));
    encoded.set_overridden(result.overridden);
    messages.AppendItem();
  }
  for (Reservation& reservation : decisions.reservations) {
    v1::Reservation& encoded = *messages.item().add_reservations();
    encoded.set_ask_id(std::move(reservation.ask));
    encoded.set_node(std::move(reservation.node));
    messages.AppendItem();
  }
  for (Disruption& disruption : decisions.disruptions) {
    v1::Disruption& encoded = *messages.item().add_disruptions();
    encoded.set_id(disruption.id);
    encoded.set_message(DescribeDisruption(disruption));
    encoded.set_ask_id(std::move(disruption.ask));
    encoded.set_gang(std::move(disruption.gang));
    for (std::string& victim : disruption.victims) encoded.add_victim_ids(std::move(victim));
    messages.AppendItem();
  }
  for (Waiting& waiting : decisions.waiting) {
    v1::Waiting& encoded = *messages.item().add_waiting();
    for (std::string& ask : waiting.asks) encoded.add_ask_ids(std::move(ask));
    EncodeRefusals(waiting.refusals, *encoded.mutable_refusals());
    encoded.set_message(RepairUtf8(DescribeRefusals(waiting.refusals)));
    encoded.set_repeats(waiting.repeats);
    encoded.set_needs_node(NeedsNode(waiting.refusals));
    messages.AppendItem();
  }
  for (Placement& placement : decisions.placements) {
    v1::Placement& encoded = *messages.item().add_placements();
    encoded.set_ask_id(std::move(placement.ask));
    encoded.set_node(std::move(placement.node));
    encoded.set_attempt(placement.attempt);
    encoded.set_application(std::move(placement.application));
    encoded.set_queue(std::move(placement.queue));
    encoded.set_user(std::move(placement.user));
    encoded.set_gang_start_time(placement.gang_start_time);
    messages.AppendItem();
  }
  for (const GangStatus& status : decisions.gangs) {
    EncodeGang(status, *messages.item().add_gangs());
    messages.AppendItem();
  }
  for (const Migration& migration : decisions.migrations) {
    EncodeMigration(migration, *messages.item().add_migrations());
    messages.AppendItem();
  }
  for (const EnsemblePlan& plan : decisions.plans) {
    EncodePlan(plan, *messages.item().add_plans());
    messages.AppendItem();
  }
  return messages.Take();
}

}  // namespace berth
