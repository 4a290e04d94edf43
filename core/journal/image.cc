#include "core/journal/image.h"

#include "absl/strings/str_cat.h"
#include "common/version.h"
#include "core/journal/layout_digest.h"
#include "core/journal/reflection.h"

namespace berth::journal {

std::string EngineName() { return absl::StrCat(kVersion, " (", kLayoutDigest, ")"); }

bool IsSearching(const Partition& partition) { return !partition.moves().solving.empty(); }

std::string SaveImage(const Partition& partition) {
  ByteWriter out;
  Reflection::Encoder(out).Write(partition);
  return std::string(out.bytes());
}

std::optional<Partition> LoadImage(absl::string_view image) {
  ByteReader in(image);
  std::optional<Partition> partition(std::in_place);
  Reflection::Decoder(in).Read(*partition);
  if (!in.IsDone()) partition.reset();
  return partition;
}

}  // namespace berth::journal
