// A question and its answer, as the engine's values. proto/berth/v1/what_if.proto says what each field means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/config/config.h"
#include "core/model/decisions.h"
#include "core/model/inputs.h"

namespace berth::whatif {

inline constexpr size_t kMaxItems = 10'000;
inline constexpr size_t kMaxListed = 1000;
inline constexpr int kMaxSlices = 4000;

struct Question {
  Batch work;                                     // Only applications, gangs and asks.
  std::shared_ptr<const PartitionConfig> config;  // Null keeps the present one.
  std::set<std::string> drained_nodes;
  std::map<std::string, std::shared_ptr<const ShapeSpec>> replacements;
  std::set<std::string> staying;
};

// Numbered as berth.v1.Fate.Outcome.
enum class Outcome : uint8_t {
  kNone,
  kWaits,
  kStartsNow,
  kStartsAfterEvictions,
  kStartsAfterOthersEnd,
  kStartsLater,
  kStays,
  kEvicted,
  kMoved,
};

constexpr bool Starts(Outcome outcome) { return outcome >= Outcome::kStartsNow && outcome <= Outcome::kStartsLater; }

struct Fate {
  std::string id;
  std::string name;
  std::string application;
  std::string queue;
  Outcome outcome = Outcome::kNone;
  Outcome otherwise = Outcome::kNone;
  std::string node;
  std::string from_node;
  Nanos delay = 0;
  std::string message;
  std::string blocking_budget;
  bool rules_unknown = false;
  std::string evicted_for_ask;  // These two name the preemptor, if it has one.
  std::string evicted_for_gang;
};

struct RefusedApplication {
  std::string id;
  std::string queue;
  Refusal refusal;
};

struct Answer {
  bool yes = false;
  std::vector<Fate> asks;
  std::vector<Fate> drained;
  std::vector<Fate> others;  // All of them.
  std::vector<Waiting> waiting;
  std::vector<GangStatus> gangs;
  std::vector<RefusedApplication> refused_applications;
  std::vector<std::string> notes;
};

}  // namespace berth::whatif
