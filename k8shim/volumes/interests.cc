#include "k8shim/volumes/interests.h"

namespace berth::k8shim {

void Interests::Set(const std::string& reader, Topics topics) {
  if (const auto before = topics_.find(reader); before != topics_.end()) {
    if (before->second == topics) return;
    for (const Topic& topic : before->second) {
      const auto readers = readers_.find(topic);
      if (readers == readers_.end()) continue;  // It was listed twice.
      readers->second.erase(reader);
      if (readers->second.empty()) readers_.erase(readers);
    }
    topics_.erase(before);
  }
  if (topics.empty()) return;
  for (const Topic& topic : topics) readers_[topic].insert(reader);
  topics_.emplace(reader, std::move(topics));
}

void Interests::AddReaders(const Topic& topic, absl::flat_hash_set<std::string>& readers) const {
  if (const auto known = readers_.find(topic); known != readers_.end()) {
    readers.insert(known->second.begin(), known->second.end());
  }
}

}  // namespace berth::k8shim
