#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth {

// Numbered as berth.v1.Refusal.Rule, which says what each one's subject and numbers are.
enum class Rule : uint8_t {
  kNoNodes = 1,
  kNodeAffinity = 2,
  kNodeSelector = 3,
  kNodeCordoned = 4,
  kNodeTaint = 5,
  kNodeResource = 6,
  kApplicationUnknown = 7,
  kPlacementFailed = 8,
  kNoConfiguration = 9,
  kQueueMissing = 10,
  kQueueDenied = 11,
  kQueueDraining = 12,
  kQueueNotLeaf = 13,
  kQueueInvalid = 14,
  kResourceLimit = 15,
  kApplicationLimit = 16,
  kVictimsEnding = 17,
  kDisruptionBudget = 18,
};

struct Refusal {
  Rule rule = Rule::kNoNodes;
  std::string subject;
  int64_t needed = 0;
  int64_t available = 0;
  uint32_t nodes = 0;
  std::string nearest_node;
  std::string queue;
  std::string user;
  std::string group;
  int64_t limit = 0;

  friend bool operator==(const Refusal&, const Refusal&) = default;
};

// Everything that stands in one ask's way, ordered by rule and subject. Empty if nothing does.
using Refusals = std::vector<Refusal>;

// Whether another node could help.
inline bool NeedsNode(const Refusals& refusals) {
  return !refusals.empty() && refusals.front().rule <= Rule::kNodeResource;
}

}  // namespace berth
