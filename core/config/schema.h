#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/config/field.h"

// The keys of queues.yaml, for checking a file and for writing it out again.
namespace berth {

enum class Section : uint8_t {
  kDocument,
  kPartition,
  kQueue,
  kResources,
  kTemplate,
  kLimit,
  kRule,
  kFilter,
  kNodeSort,
  kPreemption,
  kResolver,
};

struct SchemaKey {
  enum class Type : uint8_t { kText, kFlag, kCount, kTextList, kTextMap, kWeights, kSection, kSectionList };
  // When the JSON form has the key.
  enum class Shown : uint8_t { kUnlessZero, kIfSet, kAlways };

  absl::string_view name;
  absl::string_view json_name;
  Type type = Type::kText;
  Shown shown = Shown::kUnlessZero;
  Section section = Section::kDocument;  // For the last two types.
};

absl::Span<const SchemaKey> KeysOf(Section section);

// Whether a partition's `queues` is one queue named root. Otherwise a root is put above them.
bool NamesItsRoot(const Field& queues);

// Fails on an unknown key or a value of the wrong type, anywhere below `field`.
void CheckSchema(const Field& field, Section section);

}  // namespace berth
