#include "k8shim/gangs/protocol.h"

#include <algorithm>
#include <utility>

#include "common/quantity.h"
#include "k8shim/translate/protocol.h"

namespace berth::k8shim {
namespace {

v1::Gang::Packing ToPacking(GangSpec::Packing packing) {
  using enum GangSpec::Packing;
  switch (packing) {
    case kTight:
      return v1::Gang::TIGHT;
    case kEven:
      return v1::Gang::EVEN;
    case kLeastFragmented:
      return v1::Gang::LEAST_FRAGMENTED;
    case kNodeOrder:
      break;
  }
  return v1::Gang::NODE_ORDER;
}

GangStatus::State FromState(v1::GangStatus::State state) {
  using enum GangStatus::State;
  switch (state) {
    case v1::GangStatus::STARTED:
      return kStarted;
    case v1::GangStatus::RUNNING:
      return kRunning;
    case v1::GangStatus::DISSOLVED:
      return kDissolved;
    case v1::GangStatus::FAILED:
      return kFailed;
    default:
      return kWaiting;
  }
}

void WriteGroup(const GroupSpec& group, const GangStatus& earlier, v1::GangGroup& out) {
  out.set_name(group.name);
  out.set_min(group.min);
  if (group.max) out.set_max(*group.max);
  if (group.shape != nullptr) {
    v1::Shape shape = ToShape(*group.shape);
    out.mutable_resources()->swap(*shape.mutable_resources());
    if (shape.has_constraints()) *out.mutable_constraints() = std::move(*shape.mutable_constraints());
  }
  if (group.labels != nullptr) {
    for (const auto& [key, value] : *group.labels) (*out.mutable_labels())[key] = value;
  }
  out.set_ranking_key(group.ranking_key);
  out.mutable_ranking_values()->Add(group.ranking_values.begin(), group.ranking_values.end());
  out.set_finished(group.finished);
  const auto status = earlier.groups.find(group.name);
  if (status == earlier.groups.end()) return;
  out.set_timed_out(status->second.timed_out);
  for (const auto& [node, count] : status->second.slots) (*out.mutable_slots())[node] = count;
}

void WriteDomain(const GangDomain& domain, v1::GangDomain& out) {
  out.mutable_keys()->Add(domain.keys.begin(), domain.keys.end());
  out.set_preferred(domain.preferred);
  out.set_includes_unlabelled(domain.includes_unlabelled);
  out.set_surplus_may_leave(domain.surplus_may_leave);
}

}  // namespace

v1::Gang ToGang(const Gang& gang, const GangStatus& earlier) {
  const GangSpec& spec = *gang.spec;
  v1::Gang out;
  out.set_id(gang.id);
  out.set_application(spec.application);
  out.set_namespace_(gang.space);
  for (const GroupSpec& group : spec.groups) WriteGroup(group, earlier, *out.add_groups());
  out.set_priority(spec.priority);
  out.set_create_time(spec.create_time);
  if (spec.never_preempts) out.mutable_preemption()->set_never_preempts(true);
  if (spec.opted_out) out.mutable_preemption()->set_opted_out(true);
  for (const auto& [name, amount] : spec.min_resources)
    (*out.mutable_min_resources())[name] = FormatAmount(name, amount);
  if (!spec.domain.keys.empty()) WriteDomain(spec.domain, *out.mutable_domain());
  out.set_packing(ToPacking(spec.packing));
  out.mutable_zone_keys()->Add(spec.zone_keys.begin(), spec.zone_keys.end());
  out.set_line(spec.line);
  out.set_line_delay(absl::ToInt64Nanoseconds(spec.line_delay));
  out.set_wait_timeout(absl::ToInt64Nanoseconds(spec.wait_timeout));
  out.set_claim_timeout(spec.claim_timeout == absl::InfiniteDuration() ? -1
                                                                       : absl::ToInt64Nanoseconds(spec.claim_timeout));
  out.set_on_timeout(spec.fails_on_timeout ? v1::Gang::FAIL : v1::Gang::DISSOLVE);
  out.set_start_time(earlier.start_time);
  out.set_dissolved(earlier.state == GangStatus::State::kDissolved);
  return out;
}

GangStatus FromGangStatus(const v1::GangStatus& message) {
  const auto is_ahead = [](const v1::Refusal& refusal) { return refusal.rule() == v1::Refusal::GANG_AHEAD; };
  GangStatus status{.state = FromState(message.state()),
                    .start_time = message.start_time(),
                    .domain = message.domain(),
                    .message = message.message(),
                    .behind_older_gang = std::ranges::any_of(message.refusals(), is_ahead),
                    .needs_nodes = message.needs_nodes(),
                    .exceeds_capacity = message.exceeds_capacity()};
  for (const v1::GroupStatus& group : message.groups()) {
    GroupStatus& kept = status.groups[group.name()];
    kept = {.placed = group.placed(), .missing = group.missing(), .timed_out = group.timed_out()};
    for (const auto& [node, count] : group.slots()) kept.slots[node] = count;
  }
  return status;
}

}  // namespace berth::k8shim
