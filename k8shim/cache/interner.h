#pragma once

#include <cstddef>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"

namespace berth::k8shim {

// Keeps one copy of equal values, for as long as anything uses it, so that they also compare by address. Values may
// outlive the interner. Not thread-safe, nor is dropping a value.
template <typename T>
class Interner {
 public:
  // Replaces `value`, unless it is null, with the shared copy.
  void Share(std::shared_ptr<const T>& value) {
    if (value == nullptr) return;
    if (const auto known = table_->find(value.get()); known != table_->end()) {
      value = known->second.lock();
      return;
    }
    value = std::shared_ptr<const T>(new T(*value), [table = table_](const T* unused) {
      const std::unique_ptr<const T> owned(unused);
      table->erase(unused);
    });
    table_->emplace(value.get(), value);
  }

  [[nodiscard]] size_t size() const { return table_->size(); }

 private:
  struct HashValue {
    size_t operator()(const T* value) const { return absl::Hash<T>()(*value); }
  };
  struct EqualValue {
    bool operator()(const T* left, const T* right) const { return *left == *right; }
  };
  using Table = absl::flat_hash_map<const T*, std::weak_ptr<const T>, HashValue, EqualValue>;

  std::shared_ptr<Table> table_ = std::make_shared<Table>();
};

}  // namespace berth::k8shim
