#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "k8shim/swm/network_objects.h"

namespace berth::k8shim::swm {

// A link that can be used, with what it inherits from the one that carries it.
struct Edge {
  std::string source;
  std::string target;
  std::optional<int64_t> bandwidth;
  int64_t delay = 0;
  std::string base_network;
  std::string base_link;

  friend bool operator==(const Edge&, const Edge&) = default;
};

// As in berth.v1.
struct Network {
  std::map<std::string, Edge> edges;  // By the link's id.
  std::vector<std::vector<std::string>> paths;

  friend bool operator==(const Network&, const Network&) = default;
};

struct Route {
  std::string network;
  std::vector<std::string> links;

  friend auto operator<=>(const Route&, const Route&) = default;
};

// What all links and paths add up to.
struct Graph {
  std::map<std::string, Network> networks;
  std::map<std::string, std::string> problems;  // Why a link is not used, by its id.
  std::map<Route, std::string> declared_paths;  // Their ids.

  // Null if there is none.
  [[nodiscard]] const Edge* Find(const std::string& network, const std::string& link) const;
};

// Both are by id. Pure.
Graph BuildGraph(const std::map<std::string, const Link*>& links, const std::map<std::string, const Path*>& paths);

// The links of the route with the least delay to each vertex that `source` reaches. Pure.
std::map<std::string, std::vector<std::string>> FindFastestRoutes(const Network& network, const std::string& source);

}  // namespace berth::k8shim::swm
