#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "core/config/config.h"
#include "core/model/inputs.h"

namespace berth::sim {

// Makes a seed's nodes, shapes and queues, from small vocabularies so that their rules often meet.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  // From 0 to count - 1.
  int Below(size_t count) { return static_cast<int>(random_() % count); }
  bool OneIn(size_t count) { return Below(count) == 0; }
  std::string Name(const char* prefix, size_t count) { return prefix + std::to_string(Below(count)); }
  // The container must not be empty.
  auto& Pick(auto& container) { return *std::next(container.begin(), Below(container.size())); }

  NodeSpec MakeNode(std::string name);
  std::shared_ptr<const ShapeSpec> MakeAnyShape(size_t node_names, bool with_relations);
  // Always the same tree, with other settings. About a tenth of the applications ask for a queue that it lacks.
  std::shared_ptr<const PartitionConfig> MakeConfig();
  ApplicationSpec MakeApplication(std::string id, Nanos create_time);

 private:
  NamedAmounts MakeAmounts(int most_cpus);
  QueueConfig MakeQueue(std::string name, std::vector<QueueConfig> children = {});
  Requirement MakeRequirement();
  Taint MakeTaint();
  NodeTerm MakeNodeTerm(size_t node_names);
  AffinityTerm MakeAffinityTerm();
  Spread MakeSpread();
  TokenSpec MakeToken();
  Relations MakeRelations();

  std::mt19937_64 random_;
};

}  // namespace berth::sim
