#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "k8shim/swm/expansion.h"
#include "k8shim/swm/graph.h"
#include "k8shim/swm/orders.h"
#include "k8shim/swm/writer.h"

namespace berth::k8shim::swm {

// What a channel takes of the network.
struct Traffic {
  std::string channel;  // Its id.
  Route route;
  int64_t bandwidth = 0;

  friend bool operator==(const Traffic&, const Traffic&) = default;
};

// Makes the links and paths that topologies declare, adds them up to networks and shows on them what they carry.
// Not thread-safe.
class Networks {
 public:
  // A network with more compute nodes or links has NetworkPaths only for the routes that are in use.
  static constexpr size_t kMaxNodesForAllPaths = 16;
  static constexpr size_t kMaxLinksForAllPaths = 1000;

  Table<Topology> topologies;
  Table<Link> links;
  Table<Path> paths;

  // With an operator, a link's measured latency is left to it.
  explicit Networks(bool has_operator) : has_operator_(has_operator) {}

  // Brings the graph up to date with the tables, and returns what must be written.
  Orders Review(const FindOutcome& find_outcome);
  // Replaces a namespace's. Returns whether it differs, and so calls for a review.
  bool SetTraffic(const std::string& space, std::vector<Traffic> traffic);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  // The id of the NetworkPath that shows the route. Empty if one of its links is gone.
  [[nodiscard]] std::string PathIdOf(const Route& route) const;
  // The network at the bottom of those that carry the route.
  [[nodiscard]] std::string PhysicalNetworkOf(const Route& route) const;

 private:
  // The objects as they will be once every topology is implemented, so that the core never sees half a network.
  struct Outlook {
    std::map<std::string, const Link*> links;
    std::map<std::string, const Path*> paths;
  };

  std::vector<const Topology*> FindUnimplemented(Orders& orders);
  void Implement(const Expansion& expansion, const FindOutcome& find_outcome, Outlook& outlook, Orders& orders);
  void ShowRoutes(const Outlook& outlook, Orders& orders) const;
  void ShowUsage(Orders& orders) const;

  const bool has_operator_;
  Graph graph_;
  std::map<std::string, std::vector<Traffic>> traffic_;  // By namespace.
  std::map<std::string, std::string> implemented_;       // A topology's hash by its UID, which its status may lack.
};

}  // namespace berth::k8shim::swm
