// Writes and reads values of any shape. docs/replay.md gives the encoding.
//
// A `Schema` says what a class is made of: `Schema::Fields(value)` ties its fields. It may instead take a type over
// with `Schema::Write(encoder, value)` and `Schema::Read(decoder, value)`, or finish one with `Schema::Mend(value)`,
// which returns whether the value is sound.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <typeindex>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/journal/bytes.h"

namespace berth::journal {

template <typename Type, template <typename...> typename Template>
inline constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <typename Type>
concept Container = requires(Type container) { container.insert(container.end(), *container.begin()); };
template <typename Type>
concept TupleLike = requires { std::tuple_size<Type>::value; };

template <typename Schema>
class Encoder {
 public:
  explicit Encoder(ByteWriter& out) : out_(out) {}

  template <typename Type>
  void Write(const Type& value) {
    if constexpr (requires { Schema::Write(*this, value); }) {
      Schema::Write(*this, value);
    } else if constexpr (std::is_enum_v<Type> || std::unsigned_integral<Type>) {
      out_.Number(static_cast<uint64_t>(value));
    } else if constexpr (std::signed_integral<Type>) {
      out_.Number((static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(int64_t{value} >> 63));
    } else if constexpr (std::floating_point<Type>) {
      out_.Number(std::bit_cast<uint64_t>(double{value}));
    } else if constexpr (std::convertible_to<Type, absl::string_view>) {
      out_.Text(value);
    } else if constexpr (kIsA<Type, std::optional>) {
      Write(value.has_value());
      if (value) Write(*value);
    } else if constexpr (kIsA<Type, std::variant>) {
      Write(value.index());
      std::visit([this](const auto& chosen) { this->Write(chosen); }, value);
    } else if constexpr (kIsA<Type, std::shared_ptr>) {
      WriteShared(value);
    } else if constexpr (Container<Type>) {
      Write(value.size());
      for (const typename Type::value_type& element : value) Write(element);
    } else if constexpr (TupleLike<Type>) {
      std::apply([this](const auto&... parts) -> void { (this->Write(parts), ...); }, value);
    } else {
      // One list of fields serves both directions.
      const auto fields = Schema::Fields(const_cast<Type&>(value));
      Write(std::tuple_size_v<decltype(fields)>);
      Write(fields);
    }
  }

 private:
  template <typename Type>
  void WriteShared(const std::shared_ptr<Type>& pointer) {
    if (!pointer) return out_.Number(0);
    const auto [known, is_new] = shared_.try_emplace({pointer.get(), &typeid(Type)}, shared_.size() + 1);
    out_.Number(known->second);
    if (is_new) Write(*pointer);
  }

  ByteWriter& out_;
  absl::flat_hash_map<std::pair<const void*, const std::type_info*>, size_t> shared_;
};

// Safe on any bytes. It reads into values that are as their default constructors left them.
template <typename Schema>
class Decoder {
 public:
  explicit Decoder(ByteReader& in) : in_(in) {}

  template <typename Type>
  void Read(Type& value) {
    if constexpr (requires { Schema::Read(*this, value); }) {
      Schema::Read(*this, value);
    } else if constexpr (std::is_enum_v<Type> || std::unsigned_integral<Type>) {
      value = static_cast<Type>(in_.Number());
    } else if constexpr (std::signed_integral<Type>) {
      const uint64_t number = in_.Number();
      value = static_cast<Type>((number >> 1) ^ (0 - (number & 1)));
    } else if constexpr (std::floating_point<Type>) {
      value = static_cast<Type>(std::bit_cast<double>(in_.Number()));
    } else if constexpr (std::same_as<Type, std::string>) {
      value = std::string(in_.Text());
    } else if constexpr (kIsA<Type, std::optional>) {
      value.reset();
      if (Next<bool>()) value = Next<typename Type::value_type>();
    } else if constexpr (kIsA<Type, std::variant>) {
      ReadChoice(in_.Number(), value);
    } else if constexpr (kIsA<Type, std::shared_ptr>) {
      ReadShared(value);
    } else if constexpr (Container<Type>) {
      ReadElements(value);
    } else if constexpr (TupleLike<Type>) {
      std::apply([this](auto&... parts) -> void { (this->Read(parts), ...); }, value);
    } else {
      ReadFields(value);
    }
  }

  template <typename Type>
  Type Next() {
    Type value = Type();
    Read(value);
    return value;
  }

 private:
  // Queues and placement rules nest, and nothing else does.
  static constexpr int kMaxDepth = 256;

  template <size_t kIndex = 0, typename Variant>
  void ReadChoice(uint64_t index, Variant& value) {
    if constexpr (kIndex == std::variant_size_v<Variant>) {
      in_.Fail();
    } else if (index == kIndex) {
      Read(value.template emplace<kIndex>());
    } else {
      ReadChoice<kIndex + 1>(index, value);
    }
  }

  template <typename Type>
  void ReadShared(std::shared_ptr<const Type>& pointer) {
    const uint64_t number = in_.Number();
    pointer = nullptr;
    if (number == shared_.size() + 1) {
      // Empty until it is whole, so that nothing can contain itself.
      shared_.emplace_back(nullptr, typeid(void));
      pointer = std::make_shared<const Type>(Next<Type>());
      shared_[number - 1] = {pointer, typeid(Type)};
    } else if (number > shared_.size() || (number > 0 && shared_[number - 1].second != typeid(Type))) {
      in_.Fail();
    } else if (number > 0) {
      pointer = std::static_pointer_cast<const Type>(shared_[number - 1].first);
    }
  }

  template <typename Type>
  void ReadElements(Type& container) {
    container.clear();
    for (size_t left = in_.Count(); left > 0 && !in_.failed(); --left) {
      if constexpr (requires { typename Type::mapped_type; }) {
        Read(container[Next<typename Type::key_type>()]);
      } else if constexpr (requires { typename Type::key_type; }) {
        container.insert(Next<typename Type::key_type>());
      } else {
        container.push_back(Next<typename Type::value_type>());
      }
    }
  }

  // Fields that were added after the bytes were written keep their defaults.
  template <typename Type>
  void ReadFields(Type& value) {
    size_t left = in_.Count();
    if (++depth_ > kMaxDepth) in_.Fail();
    const auto read = [&](auto& field) {
      if (left == 0 || in_.failed()) return;
      --left;
      Read(field);
    };
    std::apply([&](auto&... fields) { (read(fields), ...); }, Schema::Fields(value));
    --depth_;
    if (left > 0) in_.Fail();
    if constexpr (requires { Schema::Mend(value); }) {
      if (!in_.failed() && !Schema::Mend(value)) in_.Fail();
    }
  }

  ByteReader& in_;
  int depth_ = 0;
  std::vector<std::pair<std::shared_ptr<const void>, std::type_index>> shared_;
};

}  // namespace berth::journal
