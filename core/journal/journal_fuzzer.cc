#include "common/check.h"
#include "common/fuzzing/target.h"
#include "core/journal/reader.h"
#include "core/journal/records.h"
#include "core/journal/segment_format.h"

namespace berth {
namespace {

std::string BytesOf(const journal::Entry& entry) {
  journal::ByteWriter out;
  Encode(entry.call, out);
  Encode(entry.decisions, out);
  return std::string(out.bytes());
}

struct Rewriter final : journal::Listener {
  void OnSegment(const journal::SegmentHeader& /*header*/, std::vector<journal::SavedPartition> /*saved*/) override {}
  void OnEntry(journal::Entry entry) override {
    journal::Entry again;
    Check(Decode(BytesOf(entry), again), "an entry that was read can be written and read");
  }
};

}  // namespace

// As a whole segment, and also as one record, since few changes would get past a checksum.
void Fuzz(absl::string_view input) {
  Rewriter rewriter;
  journal::Reading reading;
  ReadSegment(input, false, rewriter, reading).IgnoreError();
  if (journal::Entry entry; Decode(input, entry)) rewriter.OnEntry(std::move(entry));
  journal::SavedPartition saved;
  (void)Decode(input, saved);
}

}  // namespace berth
