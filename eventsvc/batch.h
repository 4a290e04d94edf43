#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "eventsvc/record.h"

namespace berth::events {

// Records on their way to the history, packed so that adding one costs a few short copies and no formatting. It keeps
// its own copy of every name. A plain value.
class Batch {
 public:
  static constexpr size_t kPieceBytes = size_t{16} << 10;
  static constexpr size_t kMaxMessageBytes = 1024;

  struct Piece {
    std::string bytes;  // Not much over kPieceBytes.
    uint32_t records = 0;
  };

  // One record of each kind. They share the rest, which is stored once.
  void Add(absl::Span<const Kind> kinds, const Subjects& subjects, const Amounts& amounts = {});
  void Add(Kind kind, const Subjects& subjects, const Amounts& amounts = {}) { Add({&kind, 1}, subjects, amounts); }

  [[nodiscard]] bool empty() const { return pieces_.empty(); }
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }

 private:
  std::vector<Piece> pieces_;
};

// Visits the records of a piece. `record` brings their time, partition and first id, and is left with the next id.
void Unpack(absl::string_view bytes, Record& record, absl::FunctionRef<void(const Record&)> visit);

}  // namespace berth::events
