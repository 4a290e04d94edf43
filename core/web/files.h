#pragma once

#include <span>
#include <string_view>

namespace berth::web {

struct File {
  std::string_view name;  // Below static/.
  std::string_view digest;
  std::string_view bytes;
};

// The build embeds them.
std::span<const File> Files();

}  // namespace berth::web
