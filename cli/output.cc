#include "cli/output.h"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cstdio>
#include <cwchar>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/json_writer.h"
#include "common/quantity.h"
#include "common/utf8.h"

namespace berth::cli {
namespace {

constexpr size_t kColumnGap = 3;

// Calls `visit` with each character and its bytes. The text must be valid UTF-8.
template <typename Visit>
void ForEachCharacter(absl::string_view text, Visit visit) {
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const int ones = std::countl_one(first);
    const absl::string_view bytes = text.substr(0, std::max(ones, 1));
    uint32_t character = first & (0x7fU >> ones);
    for (const char next : bytes.substr(1)) character = character << 6 | (next & 0x3f);
    visit(character, bytes);
    text.remove_prefix(bytes.size());
  }
}

bool Steers(uint32_t character) {
  constexpr std::array<std::pair<uint32_t, uint32_t>, 8> kRanges = {{{0, 0x1f},
                                                                     {0x7f, 0x9f},
                                                                     {0x61c, 0x61c},
                                                                     {0x200e, 0x200f},
                                                                     {0x2028, 0x202e},
                                                                     {0x2066, 0x2069},
                                                                     {0xfeff, 0xfeff},
                                                                     {0xfffe, 0xffff}}};
  return std::ranges::any_of(kRanges,
                             [&](auto range) { return character >= range.first && character <= range.second; });
}

// In a terminal's columns, whatever the user's locale.
size_t Width(absl::string_view printable) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t usual = uselocale(utf8);
  size_t width = 0;
  ForEachCharacter(printable, [&](uint32_t character, absl::string_view /*bytes*/) {
    const int columns = wcwidth(static_cast<wchar_t>(character));
    width += columns < 0 ? 1 : columns;
  });
  uselocale(usual);
  return width;
}

void Write(absl::string_view lines, std::FILE* file) {
  // Failures show in ferror, which main checks.
  (void)std::fwrite(lines.data(), 1, lines.size(), file);
  (void)std::fflush(file);
}

// Whether every reader of YAML takes it for a string as it stands.
bool IsPlain(absl::string_view text) {
  constexpr std::array<absl::string_view, 9> kWords = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  const auto harmless = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-_./, ", c); };
  return !text.empty() && absl::ascii_isalpha(text.front()) && text.back() != ' ' &&
         std::ranges::all_of(text, harmless) && !absl::c_linear_search(kWords, absl::AsciiStrToLower(text));
}

std::string Quoted(absl::string_view text, Format format) {
  return format == Format::kYaml && IsPlain(text) ? std::string(text) : Printable(JsonWriter().String(text).Take());
}

bool HasParts(Json value) { return !value.Items().empty() || !value.Members().empty(); }

std::string Atom(Json value, Format format) {
  if (value.is_string()) return Quoted(value.Text(), format);
  return value.present() ? value.Literal() : "null";
}

void AppendJson(Json value, const std::string& margin, std::string& text) {
  if (!HasParts(value)) return absl::StrAppend(&text, Atom(value, Format::kJson));
  const std::string inner = margin + "    ";
  const char* before = value.is_array() ? "[\n" : "{\n";
  for (const Json item : value.Items()) {
    absl::StrAppend(&text, std::exchange(before, ",\n"), inner);
    AppendJson(item, inner, text);
  }
  for (const auto& [key, member] : value.Members()) {
    absl::StrAppend(&text, std::exchange(before, ",\n"), inner, Quoted(key, Format::kJson), ": ");
    AppendJson(member, inner, text);
  }
  absl::StrAppend(&text, "\n", margin, value.is_array() ? "]" : "}");
}

// The first line's margin has been written.
void AppendYaml(Json value, const std::string& margin, std::string& text) {
  if (!HasParts(value)) return absl::StrAppend(&text, Atom(value, Format::kYaml), "\n");
  absl::string_view before;
  for (const Json item : value.Items()) {
    absl::StrAppend(&text, std::exchange(before, margin), "- ");
    AppendYaml(item, margin + "  ", text);
  }
  for (const auto& [key, member] : value.Members()) {
    const std::string inner = member.is_array() ? margin : margin + "  ";
    absl::StrAppend(&text, std::exchange(before, margin), Quoted(key, Format::kYaml),
                    HasParts(member) ? ":\n" + inner : ": ");
    AppendYaml(member, inner, text);
  }
}

}  // namespace

std::string Printable(absl::string_view text) {
  std::string line;
  ForEachCharacter(RepairUtf8(text), [&](uint32_t character, absl::string_view bytes) {
    if (Steers(character)) {
      absl::StrAppendFormat(&line, "\\u%04x", character);
    } else {
      absl::StrAppend(&line, bytes);
    }
  });
  return line;
}

void PrintLine(absl::string_view text) { Write(Printable(text) + "\n", stdout); }

void PrintNote(absl::string_view text) { Write(Printable(text) + "\n", stderr); }

std::string FormatData(Json value, Format format) {
  std::string text;
  if (format == Format::kYaml) {
    AppendYaml(value, "", text);
  } else {
    AppendJson(value, "", text);
    text += '\n';
  }
  return text;
}

void PrintData(Json value, Format format) { Write(FormatData(value, format), stdout); }

Table::Table(std::vector<std::string> headings, Format format, size_t wide_only)
    : columns_(headings.size() - (format == Format::kWide ? 0 : wide_only)) {
  Add(std::move(headings));
}

void Table::Add(std::vector<std::string> cells) {
  cells.resize(columns_);
  for (std::string& cell : cells) cell = cell.empty() ? "<none>" : Printable(cell);
  rows_.push_back(std::move(cells));
}

std::vector<std::string> Table::Lines() const {
  std::vector<std::string> lines(rows_.size());
  for (size_t column = 0; column < columns_; ++column) {
    size_t widest = 0;
    for (const auto& row : rows_) widest = std::max(widest, Width(row[column]));
    for (size_t row = 0; row < rows_.size(); ++row) {
      const std::string& cell = rows_[row][column];
      lines[row] += cell;
      if (column + 1 < columns_) lines[row].append(widest - Width(cell) + kColumnGap, ' ');
    }
  }
  return lines;
}

void Table::Print(absl::string_view indent) const {
  for (const std::string& line : Lines()) PrintLine(absl::StrCat(indent, line));
}

std::string Amount(absl::string_view resource, int64_t amount) {
  constexpr int64_t kKibi = 1024;
  constexpr size_t kMostDigits = 4;
  const absl::string_view name = resource == "vcore" ? "cpu" : resource;
  std::string exact = FormatAmount(name, amount);
  const bool bytes = FormatAmount(name, kKibi) == "1Ki";
  if (!bytes || amount < 0 || static_cast<size_t>(std::ranges::count_if(exact, absl::ascii_isdigit)) <= kMostDigits)
    return exact;
  double scaled = static_cast<double>(amount) / kKibi;
  const char* prefix = "KMGTPE";
  for (; scaled >= kKibi; ++prefix) scaled /= kKibi;
  return absl::StrFormat("%.1f%ci", scaled, *prefix);
}

std::string Amounts(Json resources) {
  std::vector<std::string> parts;
  for (const auto& [name, amount] : resources.Members())
    parts.push_back(absl::StrCat(name == "vcore" ? "cpu" : name, "=", Amount(name, amount.Int())));
  return absl::StrJoin(parts, ",");
}

std::string Age(absl::Duration age) {
  const int64_t seconds = std::max<int64_t>(absl::ToInt64Seconds(age), 0);
  const int64_t minutes = seconds / 60;
  const int64_t hours = minutes / 60;
  const auto rest = [](int64_t count, const char* unit) { return count == 0 ? "" : absl::StrCat(count, unit); };
  if (minutes < 2) return absl::StrCat(seconds, "s");
  if (hours < 3) return absl::StrCat(minutes, "m", minutes < 10 ? rest(seconds % 60, "s") : "");
  if (hours < 48) return absl::StrCat(hours, "h", hours < 8 ? rest(minutes % 60, "m") : "");
  return absl::StrCat(hours / 24, "d", hours / 24 < 8 ? rest(hours % 24, "h") : "");
}

}  // namespace berth::cli
