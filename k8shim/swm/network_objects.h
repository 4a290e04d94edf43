#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "k8shim/swm/object.h"

// Reads and writes NetworkLinks, NetworkPaths and NetworkTopologies. Pure functions, which accept any JSON.
namespace berth::k8shim::swm {

// Of links that have no tag.
inline constexpr const char* kDefaultNetwork = "default";

struct Vertex {
  std::string name;
  bool computes = true;
};

// Which topology made a link or path. Both are empty for one that was written by hand.
struct Origin {
  std::string topology;
  std::string declaration;
};

struct Link : Object {
  Origin origin;
  std::string network;
  std::string base_network;
  Vertex source;
  Vertex target;
  std::optional<int64_t> bandwidth;
  std::optional<int64_t> delay;
  std::string problem;  // Why it cannot be used.
};

struct Path : Object {
  Origin origin;
  std::string network;  // Empty means that of its first link.
  Vertex start;
  Vertex end;
  std::vector<std::string> links;  // Their ids.
  bool computed = false;
};

struct Topology : Object {
  std::string hash;
  bool implemented = false;  // Its status says so, of this very spec.
  std::string network;
  std::string base_network;
  // Loopbacks too. A link has the name that was asked for, or none.
  std::vector<Link> links;
  std::vector<std::vector<std::string>> paths;  // The names of their vertices.
  std::string problem;
};

Link ReadLink(Json json);
Path ReadPath(Json json);
Topology ReadTopology(Json json);

// As for Orders.
std::string BodyOf(const Link& link);
std::string BodyOf(const Path& path);

// How an object in `space` refers to the one with this id.
std::string ShortId(const std::string& id, const std::string& space);

}  // namespace berth::k8shim::swm
