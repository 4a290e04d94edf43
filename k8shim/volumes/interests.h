#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace berth::k8shim {

enum class About : uint8_t {
  kClaim,  // The claim, or a volume that is meant for it.
  kVolume,
  kClass,   // The storage class itself.
  kSupply,  // The free volumes and the capacity of a storage class.
  kDriver,
  kNodeTokens,  // One node's attach limits and attachments.
  kNodes,       // Any node, or the plugins that it has migrated. Has no id.
};

// Something that can change, by kind and id.
using Topic = std::pair<About, std::string>;
using Topics = std::vector<Topic>;

// Who has to look again when a topic changes. Not thread-safe.
class Interests {
 public:
  // Replaces the reader's topics. With none it is forgotten.
  void Set(const std::string& reader, Topics topics);

  [[nodiscard]] bool HasReaders(const Topic& topic) const { return readers_.contains(topic); }
  void AddReaders(const Topic& topic, absl::flat_hash_set<std::string>& readers) const;

 private:
  absl::flat_hash_map<std::string, Topics> topics_;
  absl::flat_hash_map<Topic, absl::flat_hash_set<std::string>> readers_;
};

}  // namespace berth::k8shim
