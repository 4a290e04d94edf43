#include "cli/what_if/manifests.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/input.h"
#include "common/json_writer.h"
#include "k8shim/client/json_splitters.h"
#include "k8shim/client/yaml_fields.h"

namespace berth::cli {
namespace {

constexpr size_t kMaxFileBytes = size_t{8} << 20;
// Each is looked up by a scan, and each may be an alias of something large.
constexpr size_t kMaxTopLevelKeys = 100;
constexpr size_t kMaxExpandedBytes = 4 * kMaxFileBytes;

// JSON objects that follow one another, as jq prints them. Empty if the text is anything else.
std::vector<Answer> ReadJsonObjects(absl::string_view text) {
  const auto ink = [](absl::string_view part) { return std::ranges::count_if(part, std::not_fn(absl::ascii_isspace)); };
  if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{")) return {};
  std::vector<Answer> objects;
  auto unread = ink(text);
  ListSplitter splitter(text.size(), [&](absl::string_view object, bool /*whole*/) {
    if (objects.emplace_back(object).root().is_object()) unread -= ink(object);
  });
  splitter.Feed(absl::StrCat(R"({"items":[)", text, "]}"));
  return unread == 0 ? objects : std::vector<Answer>();
}

class Reader {
 public:
  void ReadDocument(absl::string_view text, const std::string& source) {
    const std::vector<Answer> objects = ReadJsonObjects(text);
    for (const Answer& object : objects) AddJson(object, object.root(), source);
    if (!objects.empty()) return;
    const absl::StatusOr<YAML::Node> root = ParseYamlMapping(text, source + ": ");
    status.Update(root.status());
    if (root.ok() && !root->IsNull()) AddYaml(YamlFields(*root, source + ": ", status, /*name_lines=*/true), source);
  }

  std::vector<Manifest> manifests;
  absl::Status status;

 private:
  static std::string ItemOf(const std::string& source, size_t index) { return absl::StrCat(source, ", item ", index); }

  void AddJson(const Answer& document, Json object, const std::string& source) {
    const absl::string_view kind = object["kind"].Text();
    if (kind.empty()) {
      status.Update(absl::InvalidArgumentError(source + " is no Kubernetes object: it has no kind"));
    } else if (absl::EndsWith(kind, "List")) {
      size_t index = 0;
      for (const Json item : object["items"].Items()) AddJson(document, item, ItemOf(source, ++index));
    } else {
      manifests.push_back({document, object, source});
    }
  }

  void AddYaml(const YamlFields& object, const std::string& source, bool is_item = false) {
    if (!is_item && absl::EndsWith(object.Text("kind"), "List")) {
      size_t index = 0;
      for (const YamlFields& item : object.Mappings("items")) AddYaml(item, ItemOf(source, ++index), true);
      return;
    }
    const std::vector<std::string> keys = object.Keys();
    if (keys.size() > kMaxTopLevelKeys) object.Fail(keys.back(), "is one key too many for a Kubernetes object");
    JsonWriter json;
    json.BeginObject();
    for (const std::string& key : keys) {
      const std::string value = status.ok() ? object.Json(key) : "";
      if ((expanded_bytes_ += value.size()) > kMaxExpandedBytes) object.Fail(key, "aliases make the file too large");
      if (!status.ok()) return;
      json.Key(key).Raw(value);
    }
    const Answer document(json.EndObject().Take());
    AddJson(document, document.root(), source);
  }

  size_t expanded_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Manifest>> ReadManifests(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadInput(path, kMaxFileBytes);
  if (!text.ok()) return text.status();
  const std::vector<absl::string_view> documents = SplitDocuments(*text);
  Reader reader;
  for (size_t i = 0; i < documents.size() && reader.status.ok(); ++i) {
    reader.ReadDocument(documents[i],
                        InputName(path) + (documents.size() > 1 ? absl::StrCat(", document ", i + 1) : ""));
  }
  if (!reader.status.ok()) return reader.status;
  if (reader.manifests.empty()) return absl::InvalidArgumentError(InputName(path) + " holds no objects");
  return std::move(reader.manifests);
}

const Manifest* FindManifest(const std::vector<Manifest>& manifests, absl::string_view kind, absl::string_view name) {
  const auto found =
      std::ranges::find_if(manifests, [&](const Manifest& each) { return each.kind() == kind && each.name() == name; });
  return found == manifests.end() ? nullptr : &*found;
}

std::string Edited(Json object, const std::map<std::string, std::string>& members) {
  JsonWriter json;
  json.BeginObject();
  for (const auto& [key, value] : object.Members()) {
    if (!value.present() || members.contains(std::string(key))) continue;
    value.is_string() ? json.Key(key).String(value.Text()) : json.Key(key).Raw(value.Literal());
  }
  for (const auto& [key, value] : members) {
    if (!value.empty()) json.Key(key).Raw(value);
  }
  return json.EndObject().Take();
}

std::string JsonString(absl::string_view text) { return JsonWriter().String(text).Take(); }

std::string JsonArray(const std::vector<std::string>& items) {
  return absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

}  // namespace berth::cli
