#include "k8shim/client/yaml_fields.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/json_writer.h"

namespace berth {
namespace {

// Aliases can make a small document endless.
constexpr size_t kMaxLayers = 64;
constexpr int kMaxJsonNodes = 10'000;
constexpr int kMaxJsonDepth = 64;

constexpr absl::string_view kMergeKey = "<<";

void AddLayers(const YAML::Node& node, std::vector<YAML::Node>& layers) {
  if (!node.IsMap() || layers.size() > kMaxLayers) return;
  layers.push_back(node);
  for (const auto& field : node) {
    if (field.first.Scalar() != kMergeKey) continue;
    AddLayers(field.second, layers);
    if (!field.second.IsSequence()) continue;
    for (const YAML::Node& merged : field.second) AddLayers(merged, layers);
  }
}

// Empty if the key is absent. An item of a list, as in "key[2]", has the line of its key.
std::string LineOf(const std::vector<YAML::Node>& layers, absl::string_view key) {
  for (const YAML::Node& layer : layers) {
    for (const auto& field : layer) {
      if (field.first.Scalar() == key.substr(0, key.find('['))) {
        return absl::StrCat(" (line ", field.first.Mark().line + 1, ")");
      }
    }
  }
  return "";
}

void WriteScalar(const YAML::Node& node, JsonWriter& json) {
  const std::string& text = node.Scalar();
  const bool plain = node.Tag() == "?";
  // Kubernetes reads YAML 1.1, in which "yes" is true and 0644 is octal.
  if (bool flag = false; plain && YAML::convert<bool>::decode(node, flag)) {
    json.Bool(flag);
  } else if (int64_t whole = 0; plain && YAML::convert<int64_t>::decode(node, whole)) {
    json.Int(whole);
  } else if (double real = 0; plain && absl::StrContains(text, '.') && absl::SimpleAtod(text, &real)) {
    json.Double(real);
  } else {
    json.String(text);
  }
}

bool WriteJson(const YAML::Node& node, int depth, int& nodes, JsonWriter& json) {
  if (depth > kMaxJsonDepth || ++nodes > kMaxJsonNodes) return false;
  if (node.IsMap()) {
    std::vector<YAML::Node> layers;
    AddLayers(node, layers);
    if (layers.size() > kMaxLayers) return false;
    std::set<std::string> written = {std::string(kMergeKey)};
    json.BeginObject();
    for (const YAML::Node& layer : layers) {
      for (const auto& field : layer) {
        if (written.contains(field.first.Scalar())) continue;
        if (!WriteJson(field.second, depth + 1, nodes, json.Key(field.first.Scalar()))) return false;
      }
      for (const auto& field : layer) written.insert(field.first.Scalar());
    }
    json.EndObject();
  } else if (node.IsSequence()) {
    json.BeginArray();
    for (const YAML::Node& item : node) {
      if (!WriteJson(item, depth + 1, nodes, json)) return false;
    }
    json.EndArray();
  } else if (node.IsScalar()) {
    WriteScalar(node, json);
  } else {
    json.Null();
  }
  return true;
}

}  // namespace

absl::StatusOr<YAML::Node> ParseYamlMapping(absl::string_view text, absl::string_view prefix) {
  try {
    // yaml-cpp does not know that a carriage return alone ends a line.
    YAML::Node root = YAML::Load(absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}}));
    if (root.IsMap() || root.IsNull()) return root;
    return absl::InvalidArgumentError(absl::StrCat(prefix, "is not a YAML or JSON mapping"));
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(absl::StrCat(prefix, "line ", error.mark.line + 1, ": ", error.msg));
  }
}

YamlFields::YamlFields(const YAML::Node& node, std::string prefix, absl::Status& status, bool name_lines)
    : prefix_(std::move(prefix)), status_(&status), name_lines_(name_lines) {
  AddLayers(node, layers_);
  if (layers_.size() > kMaxLayers) Fail(kMergeKey, absl::StrCat("merges more than ", kMaxLayers, " mappings"));
}

std::string YamlFields::Describe(absl::string_view key, absl::string_view what) const {
  return absl::StrCat(prefix_, key, ": ", what, name_lines_ ? LineOf(layers_, key) : "");
}

void YamlFields::Fail(absl::string_view key, absl::string_view why) const {
  status_->Update(absl::InvalidArgumentError(Describe(key, why)));
}

YAML::Node YamlFields::Find(absl::string_view key) const {
  for (const YAML::Node& layer : layers_) {
    std::vector<YAML::Node> values;
    for (const auto& field : layer) {
      if (field.first.Scalar() == key) values.push_back(field.second);
    }
    if (values.size() > 1) Fail(key, "is given twice");
    if (!values.empty()) return values.front();
  }
  return {};
}

std::string YamlFields::TextOf(const YAML::Node& node, absl::string_view key) const {
  if (node.IsScalar() && !absl::StrContains(node.Scalar(), '\0')) return node.Scalar();
  if (!node.IsNull()) Fail(key, "must be text");
  return "";
}

std::string YamlFields::Text(absl::string_view key) const { return TextOf(Find(key), key); }

bool YamlFields::Flag(absl::string_view key) const {
  const YAML::Node node = Find(key);
  bool flag = false;
  if (!node.IsNull() && !YAML::convert<bool>::decode(node, flag)) Fail(key, "must be true or false");
  return flag;
}

std::vector<YAML::Node> YamlFields::Items(absl::string_view key) const {
  const YAML::Node node = Find(key);
  if (node.IsSequence()) return {node.begin(), node.end()};
  if (!node.IsNull()) Fail(key, "must be a list");
  return {};
}

std::vector<std::string> YamlFields::Texts(absl::string_view key) const {
  std::vector<std::string> texts;
  for (const YAML::Node& item : Items(key)) texts.push_back(TextOf(item, absl::StrCat(key, "[", texts.size(), "]")));
  return texts;
}

YamlFields YamlFields::Child(const YAML::Node& node, absl::string_view key) const {
  if (!node.IsNull() && !node.IsMap()) Fail(key, "must be a mapping");
  return {node, absl::StrCat(prefix_, key, "."), *status_, name_lines_};
}

YamlFields YamlFields::Mapping(absl::string_view key) const { return Child(Find(key), key); }

std::vector<YamlFields> YamlFields::Mappings(absl::string_view key) const {
  std::vector<YamlFields> mappings;
  for (const YAML::Node& item : Items(key)) {
    mappings.push_back(Child(item, absl::StrCat(key, "[", mappings.size(), "]")));
  }
  return mappings;
}

std::string YamlFields::Json(absl::string_view key) const {
  JsonWriter json;
  if (int nodes = 0; WriteJson(Find(key), 0, nodes, json)) return json.Take();
  Fail(key, absl::StrCat("has more than ", kMaxJsonNodes, " values or ", kMaxJsonDepth, " levels"));
  return "";
}

std::vector<std::string> YamlFields::Keys() const {
  std::vector<std::string> keys;
  for (const YAML::Node& layer : layers_) {
    for (const auto& field : layer) {
      const std::string& key = field.first.Scalar();
      if (key != kMergeKey && std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
    }
  }
  return keys;
}

}  // namespace berth
