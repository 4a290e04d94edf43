#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

// Says which fields of a Kubernetes protobuf message are wanted, and what JSON calls them.
namespace berth::wire {

struct Field;
using Schema = absl::Span<const Field>;

struct Field {
  enum class Type : uint8_t { kText, kInteger, kFlag, kTime, kQuantity, kMessage, kInline };
  enum class Count : uint8_t { kOne, kList, kMap };

  uint32_t number = 0;
  absl::string_view name;
  Type type = Type::kText;
  Count count = Count::kOne;
  Schema fields;
};

constexpr Field Text(uint32_t number, absl::string_view name) { return {number, name}; }
constexpr Field Integer(uint32_t number, absl::string_view name) { return {number, name, Field::Type::kInteger}; }
constexpr Field Flag(uint32_t number, absl::string_view name) { return {number, name, Field::Type::kFlag}; }
constexpr Field Time(uint32_t number, absl::string_view name) { return {number, name, Field::Type::kTime}; }
constexpr Field Quantity(uint32_t number, absl::string_view name) { return {number, name, Field::Type::kQuantity}; }

constexpr Field Message(uint32_t number, absl::string_view name, Schema fields) {
  return {number, name, Field::Type::kMessage, Field::Count::kOne, fields};
}

// A message whose fields JSON has in its parent.
constexpr Field Inline(uint32_t number, Schema fields) {
  return {number, "", Field::Type::kInline, Field::Count::kOne, fields};
}

constexpr Field List(Field item) {
  item.count = Field::Count::kList;
  return item;
}

// Its keys are text.
constexpr Field Map(Field value) {
  value.count = Field::Count::kMap;
  return value;
}

}  // namespace berth::wire
