#include "common/logging.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <memory>

#include "absl/flags/flag.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/json_writer.h"
#include "common/utf8.h"

ABSL_FLAG(berth::LogLevel, log_level, berth::LogLevel::kInfo,
          "The least that is logged: debug, info, warning or error.");
ABSL_FLAG(berth::LogFormat, log_format, berth::LogFormat::kText, "text, or json for one object on each line.");

namespace berth {
namespace {

constexpr size_t kMaxMessageBytes = size_t{8} << 10;

struct LevelInfo {
  const char* name;
  spdlog::level::level_enum spdlog_level;
};
constexpr std::array<LevelInfo, 4> kLevels = {{
    {"debug", spdlog::level::debug},
    {"info", spdlog::level::info},
    {"warning", spdlog::level::warn},
    {"error", spdlog::level::err},
}};

const LevelInfo& InfoOf(LogLevel level) { return kLevels.at(static_cast<size_t>(level)); }

bool LogsJson() { return absl::GetFlag(FLAGS_log_format) == LogFormat::kJson; }

void SetPattern(spdlog::logger& logger, absl::string_view program) {
  constexpr absl::string_view kTime = "%Y-%m-%dT%H:%M:%S.%eZ";
  logger.set_pattern(
      LogsJson() ? absl::StrCat(R"({"time":")", kTime, R"(","level":"%l","program":")", program, R"(","message":%v})")
                 : absl::StrCat(kTime, " %l ", program, ": %v"),
      spdlog::pattern_time_type::utc);
}

// Never destroyed, so that threads may log while the process exits.
spdlog::logger& Logger() {
  static spdlog::logger* const logger = [] {
    auto* made = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    SetPattern(*made, "berth");
    return made;
  }();
  return *logger;
}

}  // namespace

void InitLogging(absl::string_view program) {
  SetPattern(Logger(), program);
  Logger().set_level(InfoOf(absl::GetFlag(FLAGS_log_level)).spdlog_level);
}

bool LogEnabled(LogLevel level) { return Logger().should_log(InfoOf(level).spdlog_level); }

void LogLine(LogLevel level, absl::string_view message) {
  std::string line = EscapeForLog(message);
  if (LogsJson()) line = JsonWriter().String(line).Take();
  Logger().log(InfoOf(level).spdlog_level, spdlog::string_view_t(line));
}

std::string EscapeForLog(absl::string_view text) {
  const std::string valid = RepairUtf8(text.substr(0, kMaxMessageBytes));
  std::string line;
  for (size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    if (byte == '\n') {
      line += "\\n";
    } else if (absl::ascii_iscntrl(byte)) {
      absl::StrAppendFormat(&line, "\\x%02x", byte);
    } else if (byte == 0xc2 && static_cast<unsigned char>(valid[i + 1]) < 0xa0) {  // U+0080 to U+009F are controls too.
      absl::StrAppendFormat(&line, "\\u%04x", static_cast<unsigned char>(valid[++i]));
    } else {
      line += valid[i];
    }
  }
  absl::StrReplaceAll({{"\u2028", "\\u2028"}, {"\u2029", "\\u2029"}}, &line);
  if (text.size() > kMaxMessageBytes) absl::StrAppend(&line, "... (", text.size(), " bytes in all)");
  return line;
}

bool AbslParseFlag(absl::string_view text, LogLevel* level, std::string* error) {
  if (absl::EqualsIgnoreCase(text, "warn")) text = "warning";
  for (size_t i = 0; i < kLevels.size(); ++i) {
    if (absl::EqualsIgnoreCase(text, kLevels.at(i).name)) {
      *level = static_cast<LogLevel>(i);
      return true;
    }
  }
  *error = "expected debug, info, warning or error";
  return false;
}

std::string AbslUnparseFlag(LogLevel level) { return InfoOf(level).name; }

bool AbslParseFlag(absl::string_view text, LogFormat* format, std::string* error) {
  *format = absl::EqualsIgnoreCase(text, "json") ? LogFormat::kJson : LogFormat::kText;
  if (absl::EqualsIgnoreCase(text, AbslUnparseFlag(*format))) return true;
  *error = "expected text or json";
  return false;
}

std::string AbslUnparseFlag(LogFormat format) { return format == LogFormat::kJson ? "json" : "text"; }

}  // namespace berth
