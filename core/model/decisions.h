#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/refusal.h"

// What the engine answers. It holds names rather than ids, so that it outlives the rows it speaks of.
namespace berth {

struct Placement {
  std::string ask;
  std::string node;
  uint64_t attempt = 0;
  std::string application;
  std::string queue;
  std::string user;

  friend bool operator==(const Placement&, const Placement&) = default;
};

struct Waiting {
  std::vector<std::string> asks;
  Refusals refusals;
};

struct Rejection {
  // Numbered as berth.v1.Rejection.Kind.
  enum class Kind : uint8_t { kShape = 1, kNode = 2, kApplication = 3, kAllocation = 4, kAsk = 5 };

  Kind kind = Kind::kShape;
  std::string id;
  std::string reason;
};

struct Decisions {
  std::vector<Placement> placements;
  std::vector<Waiting> waiting;
  std::vector<Rejection> rejections;
};

}  // namespace berth
