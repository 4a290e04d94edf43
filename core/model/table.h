#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace berth {

// Rows addressed by recycled ids. A reference to a row stays valid until that row is removed.
template <typename IdType, typename Row>
class Table {
 public:
  // Visits the ids in use, lowest first. Rows may be removed meanwhile.
  class Iterator {
   public:
    Iterator(const Table& table, uint32_t from) : table_(&table), id_(table.FirstFrom(from)) {}
    IdType operator*() const { return id_; }
    void operator++() { id_ = table_->FirstFrom(id_.index + 1); }
    bool operator==(const Iterator&) const = default;

   private:
    const Table* table_;
    IdType id_;
  };

  // The new row has its default value.
  IdType Add() {
    if (!free_.empty()) {
      const IdType id = free_.back();
      free_.pop_back();
      in_use_[id.index] = true;
      return id;
    }
    if (in_use_.size() % kChunk == 0) chunks_.emplace_back(kChunk);
    in_use_.push_back(true);
    return IdType{static_cast<uint32_t>(in_use_.size() - 1)};
  }

  void Remove(IdType id) {
    // Unlike assignment, this frees the memory of the row's strings.
    std::exchange((*this)[id], Row{});
    in_use_[id.index] = false;
    free_.push_back(id);
  }

  Row& operator[](IdType id) { return chunks_[id.index / kChunk][id.index % kChunk]; }
  const Row& operator[](IdType id) const { return chunks_[id.index / kChunk][id.index % kChunk]; }

  [[nodiscard]] bool Contains(IdType id) const { return id.index < in_use_.size() && in_use_[id.index]; }
  [[nodiscard]] size_t size() const { return in_use_.size() - free_.size(); }

  // The lowest id in use that is at least `index`, if any. Lets a reader carry on after the table has changed.
  [[nodiscard]] IdType FirstFrom(uint32_t index) const {
    for (; index < in_use_.size(); ++index) {
      if (in_use_[index]) return IdType{index};
    }
    return {};
  }

  [[nodiscard]] Iterator begin() const { return {*this, 0}; }
  [[nodiscard]] Iterator end() const { return {*this, IdType::kNone}; }

 private:
  static constexpr uint32_t kChunk = 128;

  // Chunks never move, so growing costs no copy and no pause.
  std::vector<std::vector<Row>> chunks_;
  std::vector<bool> in_use_;
  std::vector<IdType> free_;
};

// A table whose rows are also found by their unique `name`.
template <typename IdType, typename Row>
class NamedTable : private Table<IdType, Row> {
  using Base = Table<IdType, Row>;

 public:
  using Base::begin, Base::end, Base::size, Base::Contains, Base::FirstFrom, Base::operator[];

  [[nodiscard]] IdType Find(absl::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? IdType{} : found->second;
  }

  // Also says whether the row is new.
  std::pair<IdType, bool> FindOrAdd(absl::string_view name) {
    const auto [entry, added] = ids_.try_emplace(name);
    if (added) {
      entry->second = Base::Add();
      (*this)[entry->second].name = entry->first;
    }
    return {entry->second, added};
  }

  void Remove(IdType id) {
    ids_.erase((*this)[id].name);
    Base::Remove(id);
  }

 private:
  absl::flat_hash_map<std::string, IdType> ids_;
};

// One more column for another table's rows, kept by whoever needs it. Ids never written have the default value.
// Writing to a new id may move the others.
template <typename IdType, typename Value>
class Column {
 public:
  Value& operator[](IdType id) {
    if (id.index >= values_.size()) [[unlikely]] {
      values_.resize(id.index + 1);
    }
    return values_[id.index];
  }

  const Value& operator[](IdType id) const { return id.index < values_.size() ? values_[id.index] : kDefault; }

 private:
  static inline const Value kDefault{};

  std::vector<Value> values_;
};

}  // namespace berth
