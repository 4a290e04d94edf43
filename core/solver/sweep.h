#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>
#include <vector>

#include "core/solver/graph.h"

namespace berth::solver {

// The route between the origin of a sweep in `direction` and `port`, from source to target.
inline void Trace(const Graph& graph, const std::vector<int32_t>& via, Direction direction, int32_t port,
                  Route& route) {
  route.clear();
  for (; via[port] != kNone; port = graph.near_ports[via[port]][direction]) route.push_back(via[port]);
  if (direction == kOut) std::ranges::reverse(route);
}

// A search for the fastest routes from one vertex (A*), which can pause. Among equally fast ones it prefers few links.
class Sweep {
 public:
  // Ignores whatever takes longer than `horizon`, which is below kUnlimited.
  void Start(const Graph& graph, int32_t origin, Direction direction, int64_t horizon, Effort& effort) {
    direction_ = direction;
    horizon_ = horizon;
    arrival_ = kNone;
    delays_.assign(graph.ports.size(), kUnlimited);
    via_.assign(graph.ports.size(), kNone);
    heap_.clear();
    for (const int32_t port : graph.vertices[origin].ports) {
      delays_[port] = 0;
      Push({.port = port});
    }
    effort.Spend(4 + graph.ports.size() / 16);
  }

  // Returns whether it has reached `goal` or all that it can. `ahead(port)` is the least delay still to come.
  template <typename Admits, typename Ahead>
  bool Run(const Graph& graph, int32_t goal, Admits admits, Ahead ahead, Effort& effort) {
    while (!heap_.empty()) {
      if (effort.Exhausted()) return false;
      effort.Spend(1 + std::bit_width(heap_.size()));
      std::ranges::pop_heap(heap_, Later());
      const Entry entry = heap_.back();
      heap_.pop_back();
      if (entry.delay > delays_[entry.port]) continue;
      if (graph.ports[entry.port].vertex == goal) {
        arrival_ = entry.port;
        return true;
      }
      const std::vector<Graph::Arc>& arcs = graph.ports[entry.port].arcs[direction_];
      effort.Spend(1 + arcs.size() / 3);
      for (const Graph::Arc& arc : arcs) {
        const int64_t delay = CappedSum(entry.delay, arc.delay);
        if (delay >= delays_[arc.far]) continue;
        const int64_t estimate = CappedSum(delay, ahead(arc.far));
        if (estimate > horizon_ || !admits(arc)) continue;
        delays_[arc.far] = delay;
        via_[arc.far] = arc.link;
        Push({estimate, delay, entry.hops + 1, arc.far});
        effort.Spend(2);
      }
    }
    return true;
  }

  [[nodiscard]] int32_t arrival() const { return arrival_; }                    // The goal's port, if it was reached.
  [[nodiscard]] const std::vector<int64_t>& delays() const { return delays_; }  // By port.
  [[nodiscard]] const std::vector<int32_t>& via() const { return via_; }        // By port: the link that reached it.

 private:
  struct Entry {
    int64_t estimate = 0;
    int64_t delay = 0;
    int32_t hops = 0;
    int32_t port = kNone;
  };
  struct Later {
    bool operator()(const Entry& a, const Entry& b) const {
      if (a.estimate != b.estimate) return a.estimate > b.estimate;
      return std::tie(a.hops, a.port) > std::tie(b.hops, b.port);
    }
  };

  void Push(const Entry& entry) {
    heap_.push_back(entry);
    std::ranges::push_heap(heap_, Later());
  }

  Direction direction_ = kOut;
  int64_t horizon_ = 0;
  int32_t arrival_ = kNone;
  std::vector<int64_t> delays_;
  std::vector<int32_t> via_;
  std::vector<Entry> heap_;
};

}  // namespace berth::solver
