#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth {

// Reads the typed fields of a YAML mapping, following merge keys (<<). A field that is absent or null reads as empty.
// So does a wrong one, and the first such fault is kept in `status`, which must outlive this and all read from it.
// Faults name the field by its path, and never quote its value.
class YamlFields {
 public:
  // `prefix` starts each message: "kubeconfig /a/b: ". With `name_lines`, each ends in the key's line.
  YamlFields(const YAML::Node& node, std::string prefix, absl::Status& status, bool name_lines = false);
  // Assigning to a YAML::Node would change the document.
  YamlFields(const YamlFields&) = default;
  YamlFields& operator=(const YamlFields&) = delete;
  ~YamlFields() = default;

  [[nodiscard]] bool Has(absl::string_view key) const { return !Find(key).IsNull(); }
  [[nodiscard]] std::string Text(absl::string_view key) const;
  [[nodiscard]] bool Flag(absl::string_view key) const;
  [[nodiscard]] std::vector<std::string> Texts(absl::string_view key) const;
  [[nodiscard]] YamlFields Mapping(absl::string_view key) const;
  [[nodiscard]] std::vector<YamlFields> Mappings(absl::string_view key) const;
  // Any value, of up to 10,000 nodes, as JSON.
  [[nodiscard]] std::string Json(absl::string_view key) const;
  [[nodiscard]] std::vector<std::string> Keys() const;

  // A remark about a field, in the form of a fault's message.
  [[nodiscard]] std::string Describe(absl::string_view key, absl::string_view what) const;
  // Records a fault in a field, unless there is one already.
  void Fail(absl::string_view key, absl::string_view why) const;

 private:
  [[nodiscard]] YAML::Node Find(absl::string_view key) const;
  [[nodiscard]] std::vector<YAML::Node> Items(absl::string_view key) const;
  [[nodiscard]] YamlFields Child(const YAML::Node& node, absl::string_view key) const;
  [[nodiscard]] std::string TextOf(const YAML::Node& node, absl::string_view key) const;

  // The mapping, then those merged into it, in order of precedence.
  std::vector<YAML::Node> layers_;
  std::string prefix_;
  absl::Status* status_;
  bool name_lines_;
};

// Parses a mapping, which may be empty. Errors start with `prefix` and name the line.
absl::StatusOr<YAML::Node> ParseYamlMapping(absl::string_view text, absl::string_view prefix);

}  // namespace berth
