#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/solver/instance.h"

namespace berth::solver {

// Hosts and routes that overfill nothing. Workloads may be left out.
struct Assignment {
  [[nodiscard]] bool feasible() const { return unplaced == 0 && faults.empty(); }

  std::vector<int32_t> hosts;   // By workload.
  std::vector<int64_t> values;  // By workload.
  std::vector<Route> routes;    // By flow.
  int64_t value = 0;
  int32_t unplaced = 0;
  std::vector<int32_t> faults;  // The Judge's last answer.
};

// Calls the Judge with an effort that never runs out, so that its answer cannot depend on the slice.
std::vector<int32_t> Ask(Judge judge, absl::Span<const int32_t> hosts, Effort& effort);

// The assignment that is being worked on, with the room and bandwidth that it leaves.
class Layout {
 public:
  explicit Layout(std::shared_ptr<const Instance> instance);

  [[nodiscard]] const Assignment& now() const { return now_; }
  [[nodiscard]] int32_t host(int32_t workload) const { return now_.hosts[workload]; }
  void Load(const Assignment& assignment, Effort& effort);
  void Save(Assignment& assignment, Effort& effort) const;

  [[nodiscard]] int64_t room(int32_t host, size_t resource) const { return room_[host * resources_ + resource]; }
  [[nodiscard]] bool Fits(int32_t workload, int32_t host) const {
    for (size_t r = 0; r < resources_; ++r) {
      if (instance_->request(workload, r) > room(host, r)) return false;
    }
    return true;
  }
  // It must fit. Its flows are still to be routed.
  void Place(int32_t workload, const Option& option);
  // Also lifts its routes. Does nothing to a workload that is not placed.
  void Unplace(int32_t workload);

  // Brings `faults` up to date. The Judge is asked only if a judged workload has moved since its last answer.
  void Consult(Judge judge, Effort& effort);
  [[nodiscard]] bool AllJudgedPlaced() const { return judged_unplaced_ == 0; }

  // Whether both ends are placed, and apart.
  [[nodiscard]] bool NeedsRoute(int32_t flow) const;
  [[nodiscard]] bool LacksRoute(int32_t flow) const { return now_.routes[flow].empty() && NeedsRoute(flow); }
  // Of the source for kOut, and of the target for kIn.
  [[nodiscard]] int32_t EndVertex(int32_t flow, Direction end) const {
    return instance_->vertex(host(end == kOut ? instance_->flow(flow).source : instance_->flow(flow).target));
  }
  [[nodiscard]] int64_t spare(int32_t link) const { return spare_[link]; }
  // Whether the link and each of its bases have that much left.
  [[nodiscard]] bool Carries(int32_t link, int64_t bandwidth) const {
    for (; link != kNone; link = bases_[link]) {
      if (spare_[link] < bandwidth) return false;
    }
    return true;
  }
  // The capacity of a vertex that routed flows with an end there leave. It does not depend on which routes they take.
  [[nodiscard]] int64_t headroom(int32_t vertex, Direction end) const { return headroom_[vertex][end]; }
  // Gives the route to a flow that has none, if the bandwidth is there. A base pays once for each link above it.
  bool Take(int32_t flow, const Route& route);
  void Lift(int32_t flow);

 private:
  void Refund(const Route& route, int64_t bandwidth, size_t charges);
  void AddHeadroom(int32_t flow, int64_t amount);

  std::shared_ptr<const Instance> instance_;
  size_t resources_;
  Assignment now_;
  std::vector<int64_t> room_;
  std::vector<int64_t> spare_;
  std::vector<int32_t> bases_;
  std::vector<std::array<int64_t, 2>> headroom_;
  size_t judged_unplaced_;
  bool faults_stale_ = false;
};

}  // namespace berth::solver
