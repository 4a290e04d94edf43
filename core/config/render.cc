#include "core/config/render.h"

#include <yaml.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "common/json_writer.h"
#include "common/utf8.h"
#include "core/config/document.h"
#include "core/config/schema.h"

namespace berth {
namespace {

using enum SchemaKey::Type;
using enum SchemaKey::Shown;
using Kind = YamlNode::Kind;

// A file with what it leaves unsaid filled in. Shares the nodes that are unchanged with the configuration.
class FullDocument {
 public:
  explicit FullDocument(const Config& config) {
    YamlNode partitions = *config.document->tree.root()->Find("partitions");
    for (size_t i = 0; i < partitions.entries.size(); ++i) {
      partitions.entries[i].value = FullPartition(*partitions.entries[i].value, config.partitions[i].name);
    }
    root_ = With(*With({}, "partitions", Keep(std::move(partitions))), "checksum", Text(config.checksum));
  }

  Field top() { return {root_, findings_}; }

 private:
  const YamlNode* Keep(YamlNode node) { return &nodes_.emplace_back(std::move(node)); }
  const YamlNode* Text(absl::string_view text) { return Keep({.kind = Kind::kScalar, .text = std::string(text)}); }

  const YamlNode* With(YamlNode map, absl::string_view key, const YamlNode* value) {
    map.kind = Kind::kMap;
    std::erase_if(map.entries, [&](const YamlNode::Entry& entry) { return entry.key->text == key; });
    map.entries.push_back({Text(key), value});
    return Keep(std::move(map));
  }

  const YamlNode* FullPartition(const YamlNode& partition, absl::string_view name) {
    const YamlNode* top = partition.Find("queues");
    const YamlNode* root =
        NamesItsRoot({top, findings_}) ? top->entries[0].value : With(*With({}, "name", Text("root")), "queues", top);
    const YamlNode* queues = Keep({.kind = Kind::kList, .entries = {{.value = With(*root, "parent", Text("true"))}}});
    return With(*With(partition, "name", Text(name)), "queues", queues);
  }

  std::deque<YamlNode> nodes_;
  const YamlNode* root_ = nullptr;
  Findings findings_;
};

// The part of JsonWriter's interface that WriteSection uses.
class YamlWriter {
 public:
  YamlWriter() {
    Check(yaml_emitter_initialize(&emitter_) != 0, "there is memory for a YAML emitter");
    yaml_emitter_set_output(&emitter_, Append, &text_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    Emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    Emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
  }
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;

  void BeginObject() {
    Emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
  }
  void EndObject() { Emit(yaml_mapping_end_event_initialize(&event_)); }
  void BeginArray() {
    Emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE));
  }
  void EndArray() { Emit(yaml_sequence_end_event_initialize(&event_)); }
  void Key(absl::string_view key) { String(key); }
  void String(absl::string_view text) { Scalar(text, IsWord(text)); }
  void Int(int64_t value) { Scalar(absl::StrCat(value), true); }
  void Bool(bool value) { Scalar(value ? "true" : "false", true); }
  void Double(double value) { Scalar(JsonWriter().Double(value).Take(), true); }

  std::string Take() {
    Emit(yaml_document_end_event_initialize(&event_, 1));
    Emit(yaml_stream_end_event_initialize(&event_));
    return std::move(text_);
  }

 private:
  static int Append(void* text, unsigned char* bytes, size_t size) {
    static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  // Whether no reader would take it for a number, a flag or nothing.
  static bool IsWord(absl::string_view text) {
    const auto is = [&](absl::string_view word) { return absl::EqualsIgnoreCase(text, word); };
    const auto reserved = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"};
    return !text.empty() && absl::ascii_isalpha(text[0]) && std::ranges::none_of(reserved, is);
  }

  void Scalar(absl::string_view text, bool plain) {
    std::string valid = RepairUtf8(text);
    Emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, reinterpret_cast<yaml_char_t*>(valid.data()),
                                      static_cast<int>(valid.size()), 1, 1,
                                      plain ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE));
  }

  void Emit(int initialised) {
    Check(initialised != 0 && yaml_emitter_emit(&emitter_, &event_) != 0, "YAML events nest and are valid UTF-8");
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

bool IsZero(const Field& field, const SchemaKey& key) {
  if (!field.present()) return true;
  switch (key.type) {
    case kText:
      return field.text().empty();
    case kFlag:
      return key.shown != kIfSet && !field.Flag();
    case kCount:
      return field.Count() == 0;
    case kSection:
      return std::ranges::all_of(KeysOf(key.section),
                                 [&](const SchemaKey& inner) { return IsZero(field[inner.name], inner); });
    default:
      return !field.has_items();
  }
}

template <typename Writer>
void WriteMembers(Writer& out, const Field& field, Section section);

template <typename Writer>
void WriteSection(Writer& out, const Field& field, Section section) {
  out.BeginObject();
  WriteMembers(out, field, section);
  out.EndObject();
}

template <typename Writer>
void WriteValue(Writer& out, const Field& field, const SchemaKey& key) {
  switch (key.type) {
    case kText:
      out.String(field.text());
      break;
    case kFlag:
      out.Bool(field.Flag());
      break;
    case kCount:
      out.Int(static_cast<int64_t>(field.Count()));
      break;
    case kSection:
      WriteSection(out, field, key.section);
      break;
    case kTextMap:
    case kWeights:
      out.BeginObject();
      for (const Field& item : field.Items()) {
        out.Key(item.key());
        key.type == kWeights ? out.Double(item.Weight()) : out.String(item.text());
      }
      out.EndObject();
      break;
    case kTextList:
      out.BeginArray();
      for (const Field& item : field.Items()) out.String(item.text());
      out.EndArray();
      break;
    case kSectionList:
      out.BeginArray();
      for (const Field& item : field.Items()) WriteSection(out, item, key.section);
      out.EndArray();
      break;
  }
}

template <typename Writer>
void WriteMembers(Writer& out, const Field& field, Section section) {
  constexpr bool kJson = std::is_same_v<Writer, JsonWriter>;
  for (const SchemaKey& key : KeysOf(section)) {
    const Field value = field[key.name];
    if (IsZero(value, key) && !(kJson && key.shown == kAlways)) continue;
    out.Key(kJson ? key.json_name : key.name);
    WriteValue(out, value, key);
  }
}

template <typename Writer>
void WriteExtra(Writer& out, absl::string_view key, const TextMap& extra) {
  if (extra.empty()) return;
  out.Key(key);
  out.BeginObject();
  for (const auto& [name, value] : extra) {
    out.Key(name);
    out.String(value);
  }
  out.EndObject();
}

}  // namespace

std::string ConfigAsYaml(const Config& config, const TextMap& extra) {
  YamlWriter yaml;
  yaml.BeginObject();
  WriteMembers(yaml, FullDocument(config).top(), Section::kDocument);
  WriteExtra(yaml, "extra", extra);
  yaml.EndObject();
  return yaml.Take();
}

std::string ConfigAsJson(const Config& config, const TextMap& extra) {
  JsonWriter json;
  WriteMembers(json.BeginObject(), FullDocument(config).top(), Section::kDocument);
  WriteExtra(json, "Extra", extra);
  return json.Key("DeadlockDetectionEnabled").Bool(false).Key("DeadlockTimeoutSeconds").Int(0).EndObject().Take();
}

}  // namespace berth
