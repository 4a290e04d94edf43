#include "core/journal/records.h"

#include "core/journal/stored_fields.h"

namespace berth::journal {
namespace {

template <typename... Parts>
bool DecodeAll(absl::string_view record, Parts&... parts) {
  ByteReader in(record);
  (Decoder<StoredFields>(in).Read(parts), ...);
  return in.IsDone();
}

}  // namespace

void Encode(const SegmentHeader& header, ByteWriter& out) { Encoder<StoredFields>(out).Write(header); }
void Encode(const SavedPartition& saved, ByteWriter& out) { Encoder<StoredFields>(out).Write(saved); }
void Encode(const Call& call, ByteWriter& out) { Encoder<StoredFields>(out).Write(call); }
void Encode(const Decisions& decisions, ByteWriter& out) { Encoder<StoredFields>(out).Write(decisions); }

bool Decode(absl::string_view record, SegmentHeader& header) { return DecodeAll(record, header); }
bool Decode(absl::string_view record, SavedPartition& saved) { return DecodeAll(record, saved); }
bool Decode(absl::string_view record, Entry& entry) { return DecodeAll(record, entry.call, entry.decisions); }

}  // namespace berth::journal
