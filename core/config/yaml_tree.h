#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace berth {

inline constexpr size_t kMaxYamlDepth = 100;
// With every alias written out.
inline constexpr size_t kMaxYamlValues = 1'000'000;
inline constexpr size_t kMaxYamlExpandedBytes = size_t{32} << 20;

struct YamlNode {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };
  struct Entry {
    const YamlNode* key = nullptr;  // Null in a list.
    const YamlNode* value = nullptr;
  };

  // Null if this is no map or lacks the key. Takes time in proportion to the map's size.
  [[nodiscard]] const YamlNode* Find(absl::string_view key) const;

  Kind kind = Kind::kNull;
  int line = 1;
  std::string text;
  std::vector<Entry> entries;  // In the file's order. Merged keys come last.
};

// One YAML document with its aliases and merge keys resolved. An alias shares its anchor's node. Owns the nodes.
class YamlTree {
 public:
  YamlTree() = default;
  YamlTree(const YamlTree&) = delete;
  YamlTree& operator=(const YamlTree&) = delete;

  // Takes UTF-8, or UTF-16 with a byte-order mark. Call it once. The error is InvalidArgument, "line N: cause".
  absl::Status Read(absl::string_view text);

  // Null if the text holds nothing.
  [[nodiscard]] const YamlNode* root() const { return root_; }

 private:
  std::deque<YamlNode> nodes_;
  const YamlNode* root_ = nullptr;
};

// Users' text, cut short for a message.
std::string Excerpt(absl::string_view text);
std::string Quoted(absl::string_view text);

}  // namespace berth
