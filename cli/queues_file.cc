#include "cli/queues_file.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/input.h"
#include "k8shim/client/yaml_fields.h"
#include "k8shim/configuration/merge.h"

namespace berth::cli {
namespace {

using k8shim::ConfigMap;
using k8shim::kConfigMaps;

// Room for the largest text, and for the copy in kubectl's annotation.
constexpr size_t kMaxFileBytes = 2 * k8shim::kMaxQueuesBytes;
// Each is looked up by a scan.
constexpr size_t kMaxKeys = 1000;

k8shim::Labels ReadValues(const YamlFields& object, absl::string_view field) {
  const YamlFields mapping = object.Mapping(field);
  const std::vector<std::string> keys = mapping.Keys();
  k8shim::Labels values;
  if (keys.size() > kMaxKeys) {
    object.Fail(field, absl::StrCat("has more than ", kMaxKeys, " keys"));
    return values;
  }
  for (const std::string& key : keys) values.emplace_back(key, mapping.Text(key));
  return values;
}

struct Manifest {
  std::set<std::string> kinds;
  std::vector<ConfigMap> maps;

  void Add(const YamlFields& object) {
    const std::string kind = object.Text("kind");
    if (!kind.empty()) kinds.insert(kind);
    if (kind != "ConfigMap") return;
    maps.push_back({.name = object.Mapping("metadata").Text("name"),
                    .data = ReadValues(object, "data"),
                    .binary_data = ReadValues(object, "binaryData")});
  }
};

// Has no kinds if the text is not meant for kubectl.
absl::StatusOr<Manifest> ReadManifest(const std::string& text, const std::string& name) {
  Manifest manifest;
  if (!absl::StrContains(text, "apiVersion")) return manifest;
  absl::Status status;
  const std::vector<absl::string_view> documents = SplitDocuments(text);
  for (size_t i = 0; i < documents.size() && status.ok(); ++i) {
    const std::string prefix = absl::StrCat(name, documents.size() > 1 ? absl::StrCat(", document ", i + 1) : "", ": ");
    const absl::StatusOr<YAML::Node> root = ParseYamlMapping(documents[i], prefix);
    // It may be no manifest at all, and the core knows more about the usual slips in YAML.
    if (!root.ok() && documents.size() == 1) return manifest;
    if (!root.ok()) return root.status();
    const YamlFields object(*root, prefix, status, /*name_lines=*/true);
    manifest.Add(object);
    if (!object.Text("kind").ends_with("List")) continue;
    for (const YamlFields& item : object.Mappings("items")) manifest.Add(item);
  }
  if (!status.ok()) return status;
  return manifest;
}

absl::StatusOr<QueuesFile> FindQueues(const std::vector<ConfigMap>& maps, const std::string& name) {
  std::vector<const ConfigMap*> chosen;
  for (const char* known : kConfigMaps) {
    for (const ConfigMap& map : maps) {
      if (map.name == known) chosen.push_back(&map);
    }
  }
  const bool misnamed = chosen.empty();
  if (misnamed) std::ranges::transform(maps, std::back_inserter(chosen), [](const ConfigMap& map) { return &map; });

  k8shim::Configuration merged = k8shim::Merge(chosen);
  const auto describe = [](const k8shim::Source& source) {
    return absl::StrCat("ConfigMap ", source.name, ", key ", source.key);
  };
  QueuesFile file = {.name = absl::StrCat(name, ", ", describe(merged.source)), .text = std::move(merged.text)};
  for (const auto& warning : merged.warnings)
    file.warnings.push_back(absl::StrCat(describe(warning.source), ": ", warning.text));
  if (!merged.read_error.empty()) return absl::InvalidArgumentError(absl::StrCat(file.name, ": ", merged.read_error));
  if (merged.source.key.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(name, " holds no ConfigMap with queues",
                                                   file.warnings.empty() ? "" : ": ",
                                                   absl::StrJoin(file.warnings, "; ")));
  }
  if (misnamed) {
    file.warnings.push_back(absl::StrCat("the shim does not read a ConfigMap named \"", merged.source.name, "\", only ",
                                         absl::StrJoin(kConfigMaps, ", ")));
  }
  return file;
}

}  // namespace

absl::StatusOr<QueuesFile> ReadQueuesFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadInput(path, kMaxFileBytes);
  if (!text.ok()) return text.status();
  const std::string name = InputName(path);
  if (absl::StripAsciiWhitespace(*text).empty()) return absl::InvalidArgumentError(name + " is empty");
  const absl::StatusOr<Manifest> manifest = ReadManifest(*text, name);
  if (!manifest.ok()) return manifest.status();
  if (manifest->kinds.empty()) return QueuesFile{.name = name, .text = *std::move(text)};
  if (manifest->maps.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, " holds no object of the kind ConfigMap, only of: ", absl::StrJoin(manifest->kinds, ", ")));
  }
  return FindQueues(manifest->maps, name);
}

}  // namespace berth::cli
