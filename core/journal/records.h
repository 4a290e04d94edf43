// The bytes of each record, in the format that every later version reads.
#pragma once

#include "core/journal/bytes.h"
#include "core/journal/entries.h"

namespace berth::journal {

void Encode(const SegmentHeader& header, ByteWriter& out);
void Encode(const SavedPartition& saved, ByteWriter& out);
// An entry is its call, then its decisions.
void Encode(const Call& call, ByteWriter& out);
void Encode(const Decisions& decisions, ByteWriter& out);

// False if the bytes are not such a record.
[[nodiscard]] bool Decode(absl::string_view record, SegmentHeader& header);
[[nodiscard]] bool Decode(absl::string_view record, SavedPartition& saved);
[[nodiscard]] bool Decode(absl::string_view record, Entry& entry);

}  // namespace berth::journal
