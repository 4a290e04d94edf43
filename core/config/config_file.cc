#include "core/config/config_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "core/config/parse.h"

namespace berth {
namespace {

constexpr std::chrono::milliseconds kPollInterval{500};
constexpr int kLooksToSettle = 2;

absl::Status Unreadable() {
  return absl::InvalidArgumentError(absl::StrCat("cannot be read: ", std::generic_category().message(errno)));
}

// Stops a little past the largest size, which ParseConfig then refuses.
absl::StatusOr<std::string> ReadFile(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return Unreadable();
  const absl::Cleanup close_file = [descriptor] { close(descriptor); };
  struct stat facts{};
  if (fstat(descriptor, &facts) != 0) return Unreadable();
  if (S_ISDIR(facts.st_mode)) return absl::InvalidArgumentError("is a directory; name the queues.yaml inside it");
  if (!S_ISREG(facts.st_mode)) return absl::InvalidArgumentError("is not a regular file");
  std::string text;
  std::array<char, size_t{64} << 10> buffer;
  while (text.size() <= kMaxConfigBytes) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0) break;
    if (count > 0) {
      text.append(buffer.data(), count);
    } else if (errno != EINTR) {
      return Unreadable();
    }
  }
  return text;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ConfigFile>> ConfigFile::Open(std::string path) {
  std::unique_ptr<ConfigFile> file(new ConfigFile(std::move(path)));
  file->seen_ = ReadFile(file->path_);
  absl::StatusOr<std::shared_ptr<const Config>> config = file->Load();
  if (!config.ok()) return config.status();
  file->current_ = *std::move(config);
  return file;
}

absl::StatusOr<std::shared_ptr<const Config>> ConfigFile::Load() const {
  absl::StatusOr<std::shared_ptr<const Config>> config = seen_.ok() ? ParseConfig(*seen_) : seen_.status();
  if (config.ok() && (*config)->built_in) config = absl::InvalidArgumentError("is empty, or holds only comments");
  if (!config.ok()) return absl::InvalidArgumentError(absl::StrCat(path_, ": ", config.status().message()));
  for (const std::string& warning : (*config)->warnings) LogWarning("%s: %s", path_, warning);
  return config;
}

std::shared_ptr<const Config> ConfigFile::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

std::shared_ptr<const Config> ConfigFile::Poll() {
  if (absl::StatusOr<std::string> text = ReadFile(path_); text != seen_) {
    seen_ = std::move(text);
    looks_to_settle_ = kLooksToSettle;
    return nullptr;
  }
  if (looks_to_settle_ == 0 || --looks_to_settle_ > 0) return nullptr;
  const absl::StatusOr<std::shared_ptr<const Config>> config = Load();
  if (!config.ok()) {
    LogError("keeping the running configuration: %s", config.status().message());
    return nullptr;
  }
  if ((*config)->checksum == current()->checksum) {
    LogInfo("%s matches the running configuration", path_);
    return nullptr;
  }
  LogInfo("reloaded %s, checksum %s", path_, (*config)->checksum);
  const std::lock_guard lock(mutex_);
  return current_ = *config;
}

void ConfigFile::Watch(OnChange on_change) {
  watcher_ = std::jthread([this, on_change = std::move(on_change)](const std::stop_token& token) {
    while (true) {
      {
        std::unique_lock lock(mutex_);
        if (stop_.wait_for(lock, token, kPollInterval, [&] { return token.stop_requested(); })) return;
      }
      if (std::shared_ptr<const Config> config = Poll()) on_change(std::move(config));
    }
  });
}

}  // namespace berth
