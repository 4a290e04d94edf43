#include "cli/input.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/utf8.h"

namespace berth::cli {
namespace {

std::optional<std::string> FromUtf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  const absl::Cleanup close = [&] { iconv_close(converter); };
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  if (iconv(converter, &from, &unread, &to, &room) == static_cast<size_t>(-1)) return std::nullopt;
  text.resize(text.size() - room);
  return text;
}

}  // namespace

absl::StatusOr<std::string> ReadInput(const std::string& path, size_t max_bytes) {
  const auto refuse = [&](absl::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat("cannot read ", InputName(path), ": ", why));
  };
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) return refuse(std::strerror(errno));
  const absl::Cleanup close = [&] {
    if (file != stdin) (void)std::fclose(file);
  };
  std::string bytes;
  std::array<char, 65536> piece{};
  while (const size_t size = std::fread(piece.data(), 1, piece.size(), file)) {
    bytes.append(piece.data(), size);
    if (bytes.size() > max_bytes) return refuse(absl::StrCat("it is larger than ", max_bytes >> 10, " KiB"));
  }
  if (std::ferror(file) != 0) return refuse(std::strerror(errno));

  const bool utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  const std::optional<std::string> text = utf16 ? FromUtf16(std::move(bytes)) : std::move(bytes);
  if (!text || text->find('\0') != std::string::npos || RepairUtf8(*text) != *text)
    return refuse("it is not UTF-8 text");
  return absl::StrReplaceAll(absl::StripPrefix(*text, "\xef\xbb\xbf"), {{"\r\n", "\n"}, {"\r", "\n"}});
}

std::vector<absl::string_view> SplitDocuments(absl::string_view text) {
  std::vector<absl::string_view> documents;
  size_t start = 0;
  for (size_t mark = 0; (mark = text.find("\n---", mark)) != absl::string_view::npos;) {
    ++mark;
    if (mark + 3 < text.size() && !absl::ascii_isspace(text[mark + 3])) continue;
    documents.push_back(text.substr(start, mark - start));
    start = mark;
  }
  documents.push_back(text.substr(start));
  return documents;
}

}  // namespace berth::cli
