#include "core/solver/layout.h"

#include <limits>
#include <utility>

#include "common/check.h"

namespace berth::solver {

std::vector<int32_t> Ask(Judge judge, absl::Span<const int32_t> hosts, Effort& effort) {
  Effort own(kUnlimited);
  std::vector<int32_t> faults = judge(hosts, own);
  effort.Spend(5 + hosts.size() / 8 + own.spent());
  return faults;
}

Layout::Layout(std::shared_ptr<const Instance> instance)
    : instance_(std::move(instance)),
      resources_(instance_->resources),
      room_(instance_->free),
      judged_unplaced_(instance_->judged.size()) {
  now_.hosts.assign(instance_->workloads(), kNone);
  now_.values.resize(instance_->workloads());
  now_.routes.resize(instance_->flows());
  now_.unplaced = instance_->workloads();
  for (const Link& link : instance_->problem->links) {
    spare_.push_back(link.free);
    bases_.push_back(link.base);
  }
  for (const Graph::Vertex& vertex : instance_->graph.vertices) headroom_.push_back(vertex.capacity);
}

void Layout::Load(const Assignment& assignment, Effort& effort) {
  for (int32_t workload = 0; workload < instance_->workloads(); ++workload) {
    if (host(workload) != assignment.hosts[workload]) Unplace(workload);
  }
  for (int32_t workload = 0; workload < instance_->workloads(); ++workload) {
    if (host(workload) == assignment.hosts[workload]) continue;
    Place(workload, {assignment.hosts[workload], assignment.values[workload]});
    effort.Spend(2);
  }
  for (int32_t flow = 0; flow < instance_->flows(); ++flow) {
    if (now_.routes[flow] != assignment.routes[flow]) Lift(flow);
  }
  for (int32_t flow = 0; flow < instance_->flows(); ++flow) {
    if (!now_.routes[flow].empty() || assignment.routes[flow].empty()) continue;
    Check(Take(flow, assignment.routes[flow]), "saved routes fit together");
    effort.Spend(2 + assignment.routes[flow].size());
  }
  now_.faults = assignment.faults;
  faults_stale_ = false;
  effort.Spend(2 + now_.hosts.size() / 4 + now_.routes.size() * 3 / 4);
}

void Layout::Save(Assignment& assignment, Effort& effort) const {
  assignment = now_;
  effort.Spend(4 + now_.hosts.size() / 16 + now_.routes.size());
}

void Layout::Place(int32_t workload, const Option& option) {
  for (size_t r = 0; r < resources_; ++r) room_[option.host * resources_ + r] -= instance_->request(workload, r);
  now_.hosts[workload] = option.host;
  now_.values[workload] = option.value;
  now_.value += option.value;
  --now_.unplaced;
  if (instance_->is_judged(workload)) {
    --judged_unplaced_;
    faults_stale_ = true;
  }
}

void Layout::Unplace(int32_t workload) {
  if (host(workload) == kNone) return;
  for (const int32_t flow : instance_->flows_of[workload]) Lift(flow);
  const int32_t from = std::exchange(now_.hosts[workload], kNone);
  for (size_t r = 0; r < resources_; ++r) room_[from * resources_ + r] += instance_->request(workload, r);
  now_.value -= std::exchange(now_.values[workload], 0);
  ++now_.unplaced;
  if (instance_->is_judged(workload)) {
    ++judged_unplaced_;
    faults_stale_ = true;
  }
}

void Layout::Consult(Judge judge, Effort& effort) {
  if (std::exchange(faults_stale_, false)) now_.faults = Ask(judge, now_.hosts, effort);
}

bool Layout::NeedsRoute(int32_t flow) const {
  const int32_t source = host(instance_->flow(flow).source);
  const int32_t target = host(instance_->flow(flow).target);
  if (source == kNone || target == kNone || source == target) return false;
  return instance_->vertex(source) == kNone || instance_->vertex(source) != instance_->vertex(target);
}

bool Layout::Take(int32_t flow, const Route& route) {
  const int64_t bandwidth = instance_->flow(flow).bandwidth;
  size_t charges = 0;
  for (const int32_t first : route) {
    for (int32_t link = first; link != kNone; link = bases_[link], ++charges) {
      if (spare_[link] < bandwidth) {
        Refund(route, bandwidth, charges);
        return false;
      }
      if (spare_[link] != kUnlimited) spare_[link] -= bandwidth;
    }
  }
  now_.routes[flow] = route;
  if (!route.empty()) AddHeadroom(flow, -bandwidth);
  return true;
}

void Layout::AddHeadroom(int32_t flow, int64_t amount) {
  for (const Direction end : {kOut, kIn}) {
    int64_t& headroom = headroom_[EndVertex(flow, end)][end];
    if (headroom != kUnlimited) headroom += amount;
  }
}

void Layout::Lift(int32_t flow) {
  if (now_.routes[flow].empty()) return;
  AddHeadroom(flow, instance_->flow(flow).bandwidth);
  Refund(now_.routes[flow], instance_->flow(flow).bandwidth, std::numeric_limits<size_t>::max());
  now_.routes[flow].clear();
}

void Layout::Refund(const Route& route, int64_t bandwidth, size_t charges) {
  for (const int32_t first : route) {
    for (int32_t link = first; link != kNone && charges > 0; link = bases_[link], --charges) {
      if (spare_[link] != kUnlimited) spare_[link] += bandwidth;
    }
  }
}

}  // namespace berth::solver
