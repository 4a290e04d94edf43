#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/model/move_inputs.h"
#include "core/solver/problem.h"

namespace berth {

using LinkName = std::pair<std::string, std::string>;  // The network's, and its own.
using Traffic = std::map<LinkName, Sum>;

// The networks, numbered for the solver. Immutable, so that a search can keep the one that it began with.
struct Graph {
  std::map<std::string, int32_t> vertices;
  std::map<LinkName, int32_t> positions;  // Of the links that can be used.
  std::vector<LinkName> names;
  std::vector<solver::Link> links;  // With no traffic on them.
  std::vector<solver::Network> networks;
  std::set<solver::Route> paths;

  [[nodiscard]] int32_t VertexOf(const std::string& node) const;
  // Empty if a link is unknown.
  [[nodiscard]] solver::Route Number(const RouteSpec& route) const;
  [[nodiscard]] RouteSpec Name(const solver::Route& route) const;
};

// A partition's networks, and the bandwidth that is taken on them.
class Fabric {
 public:
  // These take effect with the next Compile.
  void Set(NetworkSpec network);
  void Remove(const std::string& name);
  // Returns whether anything has changed.
  bool Compile();

  // A sign of -1 gives it back.
  void Take(const Traffic& traffic, int sign);

  [[nodiscard]] const std::map<std::string, NetworkSpec>& networks() const { return networks_; }
  [[nodiscard]] const std::shared_ptr<const Graph>& graph() const { return graph_; }
  // The graph's links, with what is left of their bandwidth.
  [[nodiscard]] std::vector<solver::Link> FreeLinks() const;

  // The route's delay, if it may be used and leads from the one node to the other.
  [[nodiscard]] std::optional<Nanos> Measure(const RouteSpec& route, const std::string& from,
                                             const std::string& to) const;
  [[nodiscard]] bool IsOversold(const RouteSpec& route) const;

 private:
  friend struct Reflection;

  void Count(const LinkName& link, Sum change);

  std::map<std::string, NetworkSpec> networks_;
  bool changed_ = false;
  std::shared_ptr<const Graph> graph_ = std::make_shared<const Graph>();
  Traffic traffic_;
  std::vector<Sum> taken_;  // By link, with that of the links that it carries.
};

}  // namespace berth
