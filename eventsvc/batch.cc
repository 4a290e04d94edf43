#include "eventsvc/batch.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "common/utf8.h"
#include "eventsvc/packing.h"

namespace berth::events {
namespace {

constexpr std::array kNames = {&Subjects::task, &Subjects::pod,   &Subjects::scope, &Subjects::application,
                               &Subjects::node, &Subjects::queue, &Subjects::user,  &Subjects::group};

uint64_t Pack(Kind kind) {
  return (static_cast<uint64_t>(kind.detail) << 5) | (static_cast<uint64_t>(kind.change) << 3) |
         static_cast<uint64_t>(kind.type);
}

Kind UnpackKind(uint64_t bits) {
  return {static_cast<Type>(bits & 7), static_cast<Change>((bits >> 3) & 3), static_cast<Detail>(bits >> 5)};
}

std::string Cut(absl::string_view message) {
  return absl::StrCat(CutUtf8(message, Batch::kMaxMessageBytes - 3), "...");
}

}  // namespace

void Batch::Add(absl::Span<const Kind> kinds, const Subjects& subjects, const Amounts& amounts) {
  const std::string cut = subjects.message.size() > kMaxMessageBytes ? Cut(subjects.message) : std::string();
  const absl::string_view message = cut.empty() ? subjects.message : cut;
  size_t most = (kMostNumberBytes * (3 + kinds.size() + kNames.size() + (2 * amounts.size()))) + message.size();
  for (const auto name : kNames) most += (subjects.*name).size();
  for (const auto& [resource, value] : amounts) most += resource.size();

  if (pieces_.empty()) {
    pieces_.emplace_back();
  } else if (pieces_.back().bytes.size() + most > kPieceBytes) {
    pieces_.emplace_back().bytes.reserve(kPieceBytes);
  }
  Piece& piece = pieces_.back();
  const size_t start = piece.bytes.size();
  piece.bytes.resize(start + most);
  char* out = &piece.bytes[start];
  for (const auto name : kNames) out = PutText(subjects.*name, out);
  out = PutNumber(amounts.size(), PutText(message, out));
  for (const auto& [resource, value] : amounts) out = PutNumber(value, PutText(resource, out));
  out = PutNumber(kinds.size(), out);
  for (const Kind kind : kinds) out = PutNumber(Pack(kind), out);
  piece.bytes.resize(out - piece.bytes.data());
  piece.records += kinds.size();
}

void Unpack(absl::string_view bytes, Record& record, absl::FunctionRef<void(const Record&)> visit) {
  while (!bytes.empty()) {
    for (const auto name : kNames) record.subjects.*name = TakeText(bytes);
    record.subjects.message = TakeText(bytes);
    record.amounts.resize(TakeNumber(bytes));
    for (auto& [resource, value] : record.amounts) {
      resource = TakeText(bytes);
      value = static_cast<int64_t>(TakeNumber(bytes));
    }
    for (uint64_t kinds = TakeNumber(bytes); kinds > 0; --kinds, ++record.id) {
      record.kind = UnpackKind(TakeNumber(bytes));
      visit(record);
    }
  }
}

}  // namespace berth::events
