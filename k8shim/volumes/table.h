#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"

namespace berth::k8shim {

// The objects of one kind, by id. A pointer to one is valid until it changes. Not thread-safe.
template <typename Item>
class Table {
 public:
  // A change is told as the old object leaving and then the new one arriving.
  using Observer = std::function<void(const Item& item, bool arrives)>;

  explicit Table(Observer observer) : observer_(std::move(observer)) {}

  void Set(Item item) {
    const auto [entry, added] = items_.try_emplace(item.id);
    if (!added) {
      if (entry->second == item) return;
      observer_(entry->second, false);
    }
    entry->second = std::move(item);
    observer_(entry->second, true);
  }

  void Remove(const std::string& id) {
    const auto entry = items_.find(id);
    if (entry == items_.end()) return;
    observer_(entry->second, false);
    items_.erase(entry);
  }

  // Applies a whole list as the difference from what is known.
  void Replace(std::vector<Item> items) {
    absl::flat_hash_set<std::string> missing;
    for (const auto& [id, item] : items_) missing.insert(id);
    for (Item& item : items) {
      missing.erase(item.id);
      Set(std::move(item));
    }
    for (const std::string& id : missing) Remove(id);
  }

  // Null if unknown.
  [[nodiscard]] const Item* Find(absl::string_view id) const {
    const auto entry = items_.find(id);
    return entry == items_.end() ? nullptr : &entry->second;
  }

 private:
  Observer observer_;
  absl::node_hash_map<std::string, Item> items_;
};

// A table's objects, grouped by some key. Its observer keeps it up to date.
template <typename Item>
class Groups {
 public:
  void Note(const std::string& key, const Item& item, bool arrives) {
    auto& group = groups_[key];
    if (arrives) {
      group.emplace(item.id, &item);
    } else if (group.erase(item.id); group.empty()) {
      groups_.erase(key);
    }
  }

  // In the order of their ids.
  [[nodiscard]] std::vector<const Item*> Of(absl::string_view key) const {
    std::vector<const Item*> items;
    if (const auto group = groups_.find(key); group != groups_.end()) {
      for (const auto& [id, item] : group->second) items.push_back(item);
    }
    return items;
  }

 private:
  absl::flat_hash_map<std::string, std::map<absl::string_view, const Item*>> groups_;
};

}  // namespace berth::k8shim
