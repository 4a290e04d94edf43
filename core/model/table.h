#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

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

  // Starts to fetch the row into the processor's cache.
  void Prefetch(IdType id) const {
    constexpr size_t kLineBytes = 64;
    const auto* row = reinterpret_cast<const char*>(&(*this)[id]);
    for (size_t offset = 0; offset < sizeof(Row); offset += kLineBytes) __builtin_prefetch(row + offset);
  }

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
  friend struct Reflection;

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
  using Base::begin, Base::end, Base::size, Base::Contains, Base::FirstFrom, Base::Prefetch, Base::operator[];

  [[nodiscard]] IdType Find(absl::string_view name) const {
    const auto found = ids_.find(ProbeFor(name));
    return found == ids_.end() ? IdType{} : found->id;
  }

  // Visits items in order that each name a row. In a large table a lookup misses the processor's cache three times, for
  // the index, the row and its name, so those are fetched for several items at once. `visit` may change the table.
  template <typename Item, typename NameOf, typename Visit>
  void VisitPrefetched(std::vector<Item>& items, NameOf name_of, Visit visit) const {
    for (size_t first = 0; first < items.size(); first += kPrefetchedAtOnce) {
      const absl::Span<Item> some = absl::MakeSpan(items).subspan(first, kPrefetchedAtOnce);
      std::array<Guess, kPrefetchedAtOnce> guesses;
      for (size_t i = 0; i < some.size(); ++i) guesses[i].hash = ProbeFor(std::invoke(name_of, some[i])).hash;
      PrefetchRows(absl::MakeSpan(guesses).first(some.size()));
      for (Item& item : some) visit(item);
    }
  }

  // Also says whether the row is new.
  std::pair<IdType, bool> FindOrAdd(absl::string_view name) {
    const Probe probe = ProbeFor(name);
    bool added = false;
    const auto entry = ids_.lazy_emplace(probe, [&](const auto& construct) {
      const IdType id = Base::Add();
      (*this)[id].name.assign(name.data(), name.size());
      construct(Entry{probe.hash, id});
      added = true;
    });
    return {entry->id, added};
  }

  void Remove(IdType id) {
    ids_.erase(ProbeFor((*this)[id].name));
    Base::Remove(id);
  }

  // For rows that are never looked for, and whose names may therefore be anything.
  IdType AddUnlisted() { return Base::Add(); }
  void RemoveUnlisted(IdType id) { Base::Remove(id); }

 private:
  friend struct Reflection;

  static constexpr size_t kPrefetchedAtOnce = 16;

  // The index holds no names, so each is stored once, and growing reads none.
  struct Entry {
    size_t hash = 0;
    IdType id;
  };
  struct Probe {
    size_t hash = 0;
    absl::string_view name;
    const Base& rows;
  };
  // Finds a row without reading it, and so perhaps the wrong one.
  struct Guess {
    size_t hash = 0;
    IdType id;
  };
  struct Hash {
    using is_transparent = void;
    size_t operator()(const auto& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Entry& left, const Entry& right) const { return left.id == right.id; }
    bool operator()(const Entry& entry, const Guess& guess) const { return entry.hash == guess.hash; }
    bool operator()(const Entry& entry, const Probe& probe) const {
      return entry.hash == probe.hash && probe.rows[entry.id].name == probe.name;
    }
  };

  [[nodiscard]] Probe ProbeFor(absl::string_view name) const {
    return {absl::Hash<absl::string_view>()(name), name, *this};
  }

  void PrefetchRows(absl::Span<Guess> guesses) const {
    for (const Guess& guess : guesses) ids_.prefetch(guess);
    for (Guess& guess : guesses) {
      if (const auto found = ids_.find(guess); found != ids_.end()) Prefetch(guess.id = found->id);
    }
    for (const Guess& guess : guesses) {
      if (guess.id) __builtin_prefetch((*this)[guess.id].name.data());
    }
  }

  absl::flat_hash_set<Entry, Hash, Equal> ids_;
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
  friend struct Reflection;

  static inline const Value kDefault{};

  std::vector<Value> values_;
};

}  // namespace berth
