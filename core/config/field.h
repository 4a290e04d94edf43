#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/config/yaml_tree.h"

namespace berth {

// What is wrong with a file: its first error, and its first hundred warnings.
struct Findings {
  absl::Status error;
  std::vector<std::string> warnings;
};

// A place in a file, which may hold nothing. Reading it never fails: a fault goes to the findings, as
// "line N: path.to.key: cause", and the default is returned. The tree and the findings must outlive it.
class Field {
 public:
  Field(const YamlNode* root, Findings& findings) : node_(root), findings_(&findings) {}

  [[nodiscard]] Field operator[](absl::string_view key) const;
  // A list's items or a map's values.
  [[nodiscard]] std::vector<Field> Items() const;

  [[nodiscard]] YamlNode::Kind kind() const { return node_ == nullptr ? YamlNode::Kind::kNull : node_->kind; }
  [[nodiscard]] bool present() const { return kind() != YamlNode::Kind::kNull; }
  [[nodiscard]] bool has_items() const { return node_ != nullptr && !node_->entries.empty(); }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] absl::string_view key() const { return key_; }
  [[nodiscard]] absl::string_view text() const { return node_ == nullptr ? absl::string_view() : node_->text; }

  bool Flag(bool otherwise = false) const;
  uint64_t Count() const;
  double Weight() const;

  void Fail(absl::string_view cause) const;
  void Warn(absl::string_view cause) const;
  // Whether anything in the file has failed, so that further work is wasted.
  [[nodiscard]] bool failed() const { return !findings_->error.ok(); }

 private:
  [[nodiscard]] Field Child(const YamlNode::Entry& entry, size_t index) const;
  [[nodiscard]] std::string Describe(absl::string_view cause) const;

  const YamlNode* node_;
  Findings* findings_;
  int line_ = 1;
  absl::string_view key_;
  std::string path_;
};

// The one of `known` that `word` is probably a misspelling of.
std::optional<absl::string_view> Nearest(absl::string_view word, const std::vector<absl::string_view>& known);
// `; did you mean "x"?`, or else a list of all that is known.
std::string Suggestion(absl::string_view word, const std::vector<absl::string_view>& known);

}  // namespace berth
