#include "common/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

#include "absl/strings/str_cat.h"
#include "common/check.h"

namespace berth {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;

z_stream StreamOver(absl::string_view input) {
  return {.next_in = reinterpret_cast<const Bytef*>(input.data()), .avail_in = static_cast<uInt>(input.size())};
}

}  // namespace

absl::StatusOr<std::string> Gunzip(absl::string_view data, size_t max_bytes) {
  z_stream stream = StreamOver(data);
  Check(inflateInit2(&stream, kGzipWindowBits) == Z_OK, "there is memory to inflate");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  std::string text;
  std::array<char, size_t{16} * 1024> piece;
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      return absl::InvalidArgumentError(
          absl::StrCat("it is not valid gzip: ", stream.msg != nullptr ? stream.msg : "it ends too early"));
    }
    text.append(piece.data(), piece.size() - stream.avail_out);
    if (text.size() > max_bytes) {
      return absl::InvalidArgumentError(absl::StrCat("it inflates to more than ", max_bytes, " bytes"));
    }
    if (status != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return text;
    // Files that were joined with cat are one gzip file.
    inflateReset(&stream);
  }
}

std::string Gzip(absl::string_view text, GzipAim aim) {
  const int level = aim == GzipAim::kFast ? Z_BEST_SPEED : Z_BEST_COMPRESSION;
  z_stream stream = StreamOver(text);
  Check(deflateInit2(&stream, level, Z_DEFLATED, kGzipWindowBits, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK,
        "there is memory to deflate");
  std::string data(deflateBound(&stream, text.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(data.data());
  stream.avail_out = static_cast<uInt>(data.size());
  Check(deflate(&stream, Z_FINISH) == Z_STREAM_END, "deflated data fits its bound");
  data.resize(stream.total_out);
  deflateEnd(&stream);
  return data;
}

}  // namespace berth
