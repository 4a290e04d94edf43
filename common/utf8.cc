#include "common/utf8.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

namespace berth {

std::string RepairUtf8(absl::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned code_point = 0;
    const bool valid = rapidjson::UTF8<>::Decode(stream, &code_point);
    const size_t length = valid ? stream.Tell() : 1;
    if (valid) {
      result.append(text.data(), length);
    } else {
      result.append("\uFFFD");
    }
    text.remove_prefix(length);
  }
  return result;
}

absl::string_view CutUtf8(absl::string_view text, size_t most) {
  while (most > 0 && most < text.size() && (static_cast<unsigned char>(text[most]) & 0xc0) == 0x80) --most;
  return text.substr(0, most);
}

}  // namespace berth
