#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/solver/problem.h"

namespace berth::solver {

// With the links, or against them.
enum Direction : uint8_t { kOut, kIn };

inline Direction Opposite(Direction direction) { return direction == kOut ? kIn : kOut; }

// Of two amounts that are not negative.
inline int64_t CappedSum(int64_t a, int64_t b) { return a > kUnlimited - b ? kUnlimited : a + b; }

// The problem's links and listed paths, by where they begin and end. A port is a vertex within one network that lists
// no paths. Arcs join ports, so no walk along them leaves its network.
struct Graph {
  struct Arc {
    int32_t link = kNone;
    int32_t far = kNone;  // A port.
    int64_t delay = 0;
    int64_t width = 0;
  };
  struct Port {
    int32_t vertex = kNone;
    int32_t network = 0;
    std::array<std::vector<Arc>, 2> arcs;  // By direction, like the arrays below.
  };
  struct Listed {
    const Route* route = nullptr;  // In the problem.
    int32_t far = kNone;           // A vertex.
    int64_t delay = 0;
    int64_t width = 0;
  };
  struct Vertex {
    std::vector<int32_t> ports;
    std::array<std::vector<Listed>, 2> listed;
    std::array<int64_t, 2> capacity = {};  // The sum of its links' widths.
  };

  // Adds what the effort allows, and returns whether all is there. The problem must outlive the graph.
  bool Build(const Problem& problem, Effort& effort);

  std::vector<Vertex> vertices;
  std::vector<Port> ports;
  std::vector<int64_t> widths;                     // By link: the least that is free on it and its bases.
  std::vector<std::array<int32_t, 2>> near_ports;  // By link: where a walk in each direction enters it.

 private:
  void AddLink(const Problem& problem, Effort& effort);
  void AddPath(const Problem& problem, const Route& route);
  int32_t PortOf(int32_t vertex, int32_t network, Effort& effort);

  size_t next_network_ = 0;
  size_t next_path_ = 0;
};

}  // namespace berth::solver
