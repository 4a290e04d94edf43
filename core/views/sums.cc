#include "core/views/sums.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "core/views/names.h"

namespace berth::views {
namespace {

void AddTo(Totals& totals, const Totals& more) {
  for (const Totals::Entry& entry : more) totals.Add(entry.resource, entry.value);
}

void Count(const PodRow& pod, const Resources& request, Use& use) {
  if (pod.wait != kNoRow) ++use.waiting_pods;
  if (pod.kind == PodKind::kReservation) return use.reserved.Add(request);
  if (pod.state == PodState::kWaiting) return use.pending.Add(request);
  use.used.Add(request);
  ++use.pods;
}

void CountOnNode(const PodRow& pod, const Resources& request, NodeRow& node) {
  if (pod.kind != PodKind::kReservation) ++node.pods;
  if (pod.kind == PodKind::kForeign) return node.foreign.Add(request);
  if (pod.kind == PodKind::kStatic) return node.statics.Add(request);
  Count(pod, request, node.use);
}

void CountPods(Survey& survey) {
  for (uint32_t at = 0; at < survey.pods.size(); ++at) {
    const PodRow& pod = survey.pods[at];
    const Resources& request = survey.requests[pod.request];
    if (pod.node != kNoRow) CountOnNode(pod, request, survey.nodes[pod.node]);
    if (pod.state == PodState::kVictim) ++survey.victims;
    if (pod.kind >= PodKind::kForeign) continue;
    ++survey.pods_by_state[static_cast<size_t>(pod.state)];
    if (pod.application == kNoRow) {
      Count(pod, request, survey.use);
      continue;
    }
    ApplicationRow& application = survey.applications[pod.application];
    if (application.use == kNoRow) {
      application.use = static_cast<uint32_t>(survey.application_uses.size());
      survey.application_uses.emplace_back();
    }
    Count(pod, request, survey.application_uses[application.use]);
    uint32_t& oldest = application.oldest_waiting;
    if (pod.wait != kNoRow && (oldest == kNoRow || pod.create_time < survey.pods[oldest].create_time)) oldest = at;
  }
}

void CountNodes(Survey& survey) {
  for (uint32_t at = 0; at < survey.nodes.size(); ++at) {
    const NodeRow& node = survey.nodes[at];
    if (!node.declared) continue;
    survey.nodes_by_name.push_back(at);
    AddTo(survey.capacity, node.capacity);
    AddTo(survey.foreign, node.foreign);
    AddTo(survey.statics, node.statics);
    node.AddFreeTo(survey.free);
  }
  std::ranges::sort(survey.nodes_by_name, [&](uint32_t left, uint32_t right) {
    return CompareNames(survey.nodes[left].name, survey.nodes[right].name) < 0;
  });
}

// Step by step, so that "root.a.b" follows "root.a" before "root.a-b" does.
bool ComesFirst(const QueueRow& left, const QueueRow& right) {
  const size_t same = std::ranges::mismatch(left.name, right.name).in1 - left.name.begin();
  const auto up_to_dot = [&](absl::string_view name) { return name.substr(0, name.find('.', same)); };
  const std::strong_ordering order = CompareNames(up_to_dot(left.name), up_to_dot(right.name));
  return order == 0 ? left.name.size() < right.name.size() : order < 0;
}

void CountQueues(Survey& survey) {
  std::vector<QueueRow>& queues = survey.queues;
  std::ranges::sort(queues, ComesFirst);
  absl::flat_hash_map<absl::string_view, uint32_t> positions;
  for (uint32_t at = 0; at < queues.size(); ++at) {
    QueueRow& queue = queues[at];
    if (const auto parent = positions.find(queue.name.substr(0, queue.name.rfind('.'))); parent != positions.end()) {
      queue.parent = parent->second;
      queue.depth = queues[queue.parent].depth + 1;
    }
    positions[queue.name] = at;
  }
  for (const ApplicationRow& application : survey.applications) {
    if (application.run != 0) continue;
    ++survey.active_applications;
    const auto queue = positions.find(application.queue);
    if (queue == positions.end()) {
      survey.use.Add(survey.UseOf(application));
    } else {
      ++queues[queue->second].applications;
      queues[queue->second].use.Add(survey.UseOf(application));
    }
  }
  for (auto queue = queues.rbegin(); queue != queues.rend(); ++queue) {
    (queue->parent == kNoRow ? survey.use : queues[queue->parent].use).Add(queue->use);
    if (queue->parent != kNoRow) queues[queue->parent].applications += queue->applications;
  }
}

}  // namespace

void Use::Add(const Use& more) {
  AddTo(used, more.used);
  AddTo(reserved, more.reserved);
  AddTo(pending, more.pending);
  pods += more.pods;
  waiting_pods += more.waiting_pods;
}

void NodeRow::AddFreeTo(Totals& sums) const {
  for (const Totals::Entry& entry : capacity) {
    if (const Sum room = Free(entry.resource); room > 0) sums.Add(entry.resource, room);
  }
}

void AddUp(Survey& survey) {
  CountPods(survey);
  CountNodes(survey);
  CountQueues(survey);
}

}  // namespace berth::views
