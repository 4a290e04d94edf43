#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/translate/json.h"

// Everything that the plugin prints goes through here, and so through Printable.
namespace berth::cli {

using k8shim::Json;
using k8shim::JsonDocument;

enum class Format : uint8_t { kTable, kWide, kJson, kYaml };

inline bool IsData(Format format) { return format == Format::kJson || format == Format::kYaml; }

// One line of valid UTF-8 that cannot steer a terminal: C0 and C1 controls, line separators and the marks that change
// the direction of text are spelled out, as "\u001b".
std::string Printable(absl::string_view text);

// One line, to standard output or to standard error.
void PrintLine(absl::string_view text = "");
void PrintNote(absl::string_view text);

// A JSON value, indented or as YAML. It reads back as the same value, and holds no raw control character.
std::string FormatData(Json value, Format format);
void PrintData(Json value, Format format);

// Aligned columns, as kubectl's. An empty cell reads "<none>".
class Table {
 public:
  // The last `wide_only` columns are shown only with -o wide.
  Table(std::vector<std::string> headings, Format format, size_t wide_only = 0);

  void Add(std::vector<std::string> cells);
  [[nodiscard]] bool empty() const { return rows_.size() == 1; }
  [[nodiscard]] std::vector<std::string> Lines() const;
  void Print(absl::string_view indent = "") const;

 private:
  size_t columns_;
  std::vector<std::vector<std::string>> rows_;
};

// "1500m", "4", "12Gi". Bytes that are no round number are rounded: "11.7Gi". The REST API's "vcore" is cpu.
std::string Amount(absl::string_view resource, int64_t amount);
// Of a JSON object from resource to amount: "cpu=4,memory=12Gi".
std::string Amounts(Json resources);

// As kubectl's AGE: "45s", "3m20s", "5h", "12d".
std::string Age(absl::Duration age);

}  // namespace berth::cli
