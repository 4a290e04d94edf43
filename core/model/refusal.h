#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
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
  kNodeRequirement = 19,
  kPortInUse = 20,
  kTokenInUse = 21,
  kTokenLimit = 22,
  kTopologyKeyMissing = 23,
  kSpread = 24,
  kAffinity = 25,
  kAntiAffinity = 26,
  kOthersAntiAffinity = 27,
  kOthersSpread = 28,
  kNeverFits = 29,
  kAskAhead = 30,
  kGangUnknown = 31,
  kGangIncomplete = 32,
  kGangShort = 33,
  kGangAhead = 34,
  kGangFull = 35,
  kGangFailed = 36,
  kAwaitsPlan = 37,
  kRoomBeingCleared = 38,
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
  int64_t used = 0;

  friend bool operator==(const Refusal&, const Refusal&) = default;
};

// One node's refusal, cheap enough for a search. The subject points into the state.
struct Objection {
  Rule rule = Rule::kNoNodes;
  std::string_view subject;
  friend std::strong_ordering operator<=>(const Objection&, const Objection&) = default;
};

// Everything that stands in one ask's way, in the order in which the rules are tried. Empty if nothing does.
using Refusals = std::vector<Refusal>;

// The rules and their subjects, without the numbers, as a key.
[[nodiscard]] std::string CauseOf(const Refusals& refusals);

// Whether another node could help.
inline bool NeedsNode(const Refusals& refusals) {
  if (refusals.empty()) return false;
  const Refusal& first = refusals.front();
  return first.nodes > 0 || first.rule == Rule::kNoNodes || first.rule == Rule::kGangShort;
}

}  // namespace berth
