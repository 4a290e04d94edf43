#include "core/config/yaml_tree.h"

#include <yaml.h>

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "common/utf8.h"

// libyaml hands over events as it reads and does not recurse, so a limit stops the work where it is passed.
namespace berth {
namespace {

using Kind = YamlNode::Kind;

constexpr size_t kExcerptBytes = 80;
constexpr int kMaxTagDirectives = 100;

absl::Status ErrorAt(size_t line, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", cause));
}

std::string Text(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

// libyaml compares each %TAG directive with all earlier ones before it hands over anything.
bool HasTooManyDirectives(absl::string_view text) {
  int count = 0;
  for (const absl::string_view directive : {absl::string_view("%TAG"), absl::string_view("%\0T\0A\0G", 7)}) {
    for (size_t at = text.find(directive); at != absl::string_view::npos; at = text.find(directive, at + 1)) ++count;
  }
  return count > kMaxTagDirectives;
}

size_t LineAt(absl::string_view text, size_t offset) { return std::ranges::count(text.substr(0, offset), '\n') + 1; }

absl::Status SyntaxError(const yaml_parser_t& parser, absl::string_view text) {
  const absl::string_view problem = parser.problem == nullptr ? "out of memory" : parser.problem;
  if (parser.error == YAML_READER_ERROR) {
    return ErrorAt(LineAt(text, parser.problem_offset), absl::StrCat(problem, "; save it as UTF-8 text"));
  }
  std::string cause = absl::StrCat("not YAML: ", problem);
  if (parser.context != nullptr) {
    absl::StrAppend(&cause, " ", parser.context, " that starts on line ", parser.context_mark.line + 1);
    if (absl::StrContains(parser.context, "alias")) absl::StrAppend(&cause, "; write a lone * in quotes");
  }
  if (parser.buffer.pointer != nullptr && *parser.buffer.pointer == '\t') {
    absl::StrAppend(&cause, "; indent with spaces, not tabs");
  }
  if (const size_t space = text.find("\u00a0"); space != absl::string_view::npos) {
    absl::StrAppend(&cause, "; line ", LineAt(text, space),
                    " has a no-break space, which YAML does not count as a space");
  }
  return ErrorAt(parser.problem_mark.line + 1, cause);
}

class TreeBuilder {
 public:
  explicit TreeBuilder(std::deque<YamlNode>& nodes) : nodes_(nodes) {}

  absl::Status Take(const yaml_event_t& event) {
    line_ = static_cast<int>(event.start_mark.line) + 1;
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return AddScalar(event);
      case YAML_ALIAS_EVENT:
        return AddAlias(Text(event.data.alias.anchor));
      case YAML_SEQUENCE_START_EVENT:
        return Open(Kind::kList, Text(event.data.sequence_start.anchor));
      case YAML_MAPPING_START_EVENT:
        return Open(Kind::kMap, Text(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return Close();
      default:
        return absl::OkStatus();
    }
  }

  [[nodiscard]] const YamlNode* root() const { return root_; }

 private:
  struct Size {
    size_t values = 0;
    size_t bytes = 0;
  };
  struct Finished {
    const YamlNode* node = nullptr;
    Size size;
    size_t height = 0;
  };
  struct Unfinished {
    YamlNode* node = nullptr;
    std::string anchor;
    Size before;
    size_t height = 1;
    const YamlNode* key = nullptr;  // Read, and waiting for its value.
  };

  YamlNode& NewNode(Kind kind) { return nodes_.emplace_back(YamlNode{.kind = kind, .line = line_}); }

  absl::Status Count(Size size, size_t height) {
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (open_.size() + height > kMaxYamlDepth) {
      return ErrorAt(line_, absl::StrCat("nested more than ", kMaxYamlDepth, " levels deep"));
    }
    if (total_.values > kMaxYamlValues) {
      return ErrorAt(line_, absl::StrCat("more than ", kMaxYamlValues, " keys and values, with aliases written out"));
    }
    if (total_.bytes > kMaxYamlExpandedBytes) {
      return ErrorAt(line_, absl::StrCat("more than ", kMaxYamlExpandedBytes >> 20, " MiB, with aliases written out"));
    }
    return absl::OkStatus();
  }

  absl::Status AddScalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const Size size{.values = 1, .bytes = scalar.length};
    if (absl::Status status = Count(size, 0); !status.ok()) return status;
    YamlNode& node = NewNode(Kind::kScalar);
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool reads_as_null =
        node.text.empty() || node.text == "~" || node.text == "null" || node.text == "Null" || node.text == "NULL";
    if (scalar.plain_implicit != 0 && reads_as_null) node = {.kind = Kind::kNull, .line = line_};
    return Attach({.node = &node, .size = size}, Text(scalar.anchor));
  }

  absl::Status AddAlias(const std::string& name) {
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      return ErrorAt(line_, absl::StrCat("alias *", Excerpt(name), " names no anchor that ends before it"));
    }
    if (absl::Status status = Count(anchor->second.size, anchor->second.height); !status.ok()) return status;
    return Attach(anchor->second, "");
  }

  absl::Status Open(Kind kind, std::string anchor) {
    const Size before = total_;
    if (absl::Status status = Count({.values = 1}, 1); !status.ok()) return status;
    open_.push_back({.node = &NewNode(kind), .anchor = std::move(anchor), .before = before});
    return absl::OkStatus();
  }

  absl::Status Close() {
    const Unfinished last = std::move(open_.back());
    open_.pop_back();
    if (last.node->kind == Kind::kMap) {
      if (absl::Status status = ResolveKeys(*last.node); !status.ok()) return status;
    }
    const Size size{.values = total_.values - last.before.values, .bytes = total_.bytes - last.before.bytes};
    return Attach({.node = last.node, .size = size, .height = last.height}, last.anchor);
  }

  absl::Status Attach(Finished finished, const std::string& anchor) {
    if (!anchor.empty()) anchors_[anchor] = finished;
    const YamlNode* node = finished.node;
    if (open_.empty()) {
      if (node->kind == Kind::kNull) return absl::OkStatus();
      if (root_ != nullptr) return ErrorAt(node->line, "a second YAML document starts here; there may be only one");
      root_ = node;
      return absl::OkStatus();
    }
    Unfinished& parent = open_.back();
    parent.height = std::max(parent.height, finished.height + 1);
    if (parent.node->kind == Kind::kMap && parent.key == nullptr) {
      if (node->kind != Kind::kScalar) return ErrorAt(node->line, "a key must be text; is this an unfilled template?");
      parent.key = node;
    } else {
      parent.node->entries.push_back({.key = std::exchange(parent.key, nullptr), .value = node});
    }
    return absl::OkStatus();
  }

  // The path to a key of the map that has just been closed.
  [[nodiscard]] std::string PathTo(absl::string_view key) const {
    std::string path;
    for (const Unfinished& outer : open_) {
      if (outer.node->kind == Kind::kList) {
        absl::StrAppend(&path, "[", outer.node->entries.size(), "]");
      } else if (outer.key != nullptr) {
        absl::StrAppend(&path, path.empty() ? "" : ".", Excerpt(outer.key->text));
      }
    }
    return absl::StrCat(path, path.empty() ? "" : ".", Excerpt(key));
  }

  // Refuses repeated keys and replaces each "<<" by what it names. The map's own keys win, then the earliest merged.
  absl::Status ResolveKeys(YamlNode& map) const {
    absl::flat_hash_map<absl::string_view, int> lines;
    std::vector<YamlNode::Entry> merges;
    for (const YamlNode::Entry& entry : std::exchange(map.entries, {})) {
      if (entry.key->text == "<<") {
        if (entry.value->kind != Kind::kList) {
          merges.push_back(entry);
        } else {
          for (const YamlNode::Entry& item : entry.value->entries) merges.push_back({entry.key, item.value});
        }
      } else if (const auto [first, added] = lines.emplace(entry.key->text, entry.key->line); added) {
        map.entries.push_back(entry);
      } else {
        return ErrorAt(entry.key->line,
                       absl::StrCat(PathTo(entry.key->text), ": the key is already set on line ", first->second));
      }
    }
    for (const YamlNode::Entry& merge : merges) {
      if (merge.value->kind != Kind::kMap) {
        return ErrorAt(merge.key->line, absl::StrCat(PathTo("<<"), ": only a map or a list of maps can be merged"));
      }
      for (const YamlNode::Entry& entry : merge.value->entries) {
        if (lines.emplace(entry.key->text, entry.key->line).second) map.entries.push_back(entry);
      }
    }
    return absl::OkStatus();
  }

  std::deque<YamlNode>& nodes_;
  std::vector<Unfinished> open_;
  absl::flat_hash_map<std::string, Finished> anchors_;
  const YamlNode* root_ = nullptr;
  Size total_;
  int line_ = 1;
};

}  // namespace

const YamlNode* YamlNode::Find(absl::string_view key) const {
  if (kind != Kind::kMap) return nullptr;
  for (const Entry& entry : entries) {
    if (entry.key->text == key) return entry.value;
  }
  return nullptr;
}

absl::Status YamlTree::Read(absl::string_view text) {
  if (text.empty()) return absl::OkStatus();
  if (HasTooManyDirectives(text)) return ErrorAt(1, absl::StrCat("more than ", kMaxTagDirectives, " %TAG directives"));
  yaml_parser_t parser;
  Check(yaml_parser_initialize(&parser) != 0, "there is memory for a YAML parser");
  const absl::Cleanup delete_parser = [&parser] { yaml_parser_delete(&parser); };
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  TreeBuilder builder(nodes_);
  for (bool ended = false; !ended;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return SyntaxError(parser, text);
    absl::Status status = builder.Take(event);
    ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
    if (!status.ok()) return status;
  }
  root_ = builder.root();
  return absl::OkStatus();
}

std::string Excerpt(absl::string_view text) {
  return absl::StrCat(absl::Utf8SafeCHexEscape(RepairUtf8(text.substr(0, kExcerptBytes))),
                      text.size() > kExcerptBytes ? "..." : "");
}

std::string Quoted(absl::string_view text) { return absl::StrCat("\"", Excerpt(text), "\""); }

}  // namespace berth
