#include "core/journal/segment_format.h"

#include <zlib.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

namespace berth::journal {
namespace {

constexpr absl::string_view kMagic = "berth journal ";
// The record's size, its checksum, and a checksum of both, so that a damaged size is not taken for a cut.
constexpr size_t kFrameBytes = 12;

uint32_t Checksum(absl::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void AppendWord(uint32_t word, std::string& bytes) {
  for (int shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<char>(word >> shift));
}

uint32_t WordAt(absl::string_view bytes, size_t at) {
  uint32_t word = 0;
  for (size_t i = 0; i < 4; ++i) word |= uint32_t{static_cast<uint8_t>(bytes[at + i])} << (8 * i);
  return word;
}

// After a loss of power, a file may end in zeros where its last blocks were never written.
bool IsUnwritten(absl::string_view bytes) { return bytes.find_first_not_of('\0') == absl::string_view::npos; }

absl::Status CutOff() { return absl::OutOfRangeError("it is cut off"); }

// For a part of `size` bytes at the front that fails its checksum.
absl::Status CutOffOrDamaged(absl::string_view bytes, size_t size) {
  return IsUnwritten(bytes.substr(size - 1)) && bytes.size() > size
             ? CutOff()
             : absl::DataLossError("a record fails its checksum");
}

}  // namespace

std::string FirstLine() { return absl::StrCat(kMagic, kFormatVersion, "\n"); }

absl::Status ConsumeFirstLine(absl::string_view& bytes) {
  if (absl::ConsumePrefix(&bytes, FirstLine())) return absl::OkStatus();
  if (absl::StartsWith(FirstLine(), bytes) || IsUnwritten(bytes)) return CutOff();
  int version = 0;
  if (!absl::ConsumePrefix(&bytes, kMagic) || !absl::SimpleAtoi(bytes.substr(0, bytes.find('\n')), &version)) {
    return absl::DataLossError("it is not a journal of Berth's");
  }
  return absl::UnimplementedError(
      absl::StrCat("it has format ", version, ", and this version reads format ", kFormatVersion));
}

void AppendRecord(absl::string_view record, std::string& bytes) {
  const size_t frame = bytes.size();
  AppendWord(static_cast<uint32_t>(record.size()), bytes);
  AppendWord(Checksum(record), bytes);
  AppendWord(Checksum(absl::string_view(bytes).substr(frame)), bytes);
  bytes.append(record.data(), record.size());
}

absl::StatusOr<absl::string_view> ConsumeRecord(absl::string_view& bytes) {
  if (bytes.size() < kFrameBytes || IsUnwritten(bytes)) return CutOff();
  if (Checksum(bytes.substr(0, 8)) != WordAt(bytes, 8)) return CutOffOrDamaged(bytes, kFrameBytes);
  const size_t size = kFrameBytes + WordAt(bytes, 0);
  if (bytes.size() < size) return CutOff();
  const absl::string_view record = bytes.substr(kFrameBytes, size - kFrameBytes);
  if (Checksum(record) != WordAt(bytes, 4)) return CutOffOrDamaged(bytes, size);
  bytes.remove_prefix(size);
  return record;
}

std::string SegmentName(uint64_t number) { return absl::StrFormat("%08d.journal", number); }

absl::StatusOr<std::map<uint64_t, std::filesystem::path>> ListSegments(const std::filesystem::path& directory) {
  std::map<uint64_t, std::filesystem::path> segments;
  std::error_code error;
  for (std::filesystem::directory_iterator file(directory, error); !error && file != end(file); file.increment(error)) {
    uint64_t number = 0;
    if (absl::SimpleAtoi(file->path().stem().string(), &number) && file->path().filename() == SegmentName(number)) {
      segments[number] = file->path();
    }
  }
  if (error) return absl::NotFoundError(absl::StrCat("cannot list ", directory.string(), ": ", error.message()));
  return segments;
}

}  // namespace berth::journal
