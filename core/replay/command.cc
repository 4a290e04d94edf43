#include "core/replay/command.h"

#include <cstdio>

#include "common/logging.h"
#include "core/config/config_file.h"
#include "core/replay/replay.h"

namespace berth::replay {
namespace {

constexpr int kUnreadable = 1;
constexpr int kDiffers = 3;

int Fail(const char* flag, const absl::Status& status) {
  LogError("%s: %s", flag, status.message());
  return kUnreadable;
}

int Print(const absl::StatusOr<Report>& report) {
  if (!report.ok()) return Fail("--replay", report.status());
  for (const std::string& line : report->lines) (void)std::puts(EscapeForLog(line).c_str());
  if (report->differs) return kDiffers;
  return report->damaged ? kUnreadable : 0;
}

}  // namespace

int RunCommand(const std::string& directory, const std::string& config_path) {
  if (config_path.empty()) return Print(Verify(directory));
  const auto file = ConfigFile::Open(config_path);
  return file.ok() ? Print(CompareWith(directory, (*file)->current())) : Fail("--config", file.status());
}

}  // namespace berth::replay
