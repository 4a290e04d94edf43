#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "core/config/config.h"

namespace berth {

// A queues.yaml on disk, followed as it changes. It is read by name each time, so it may be replaced by a rename or
// through a symbolic link. Logs the warnings of each version that it accepts. Thread-safe.
class ConfigFile {
 public:
  using OnChange = std::function<void(std::shared_ptr<const Config>)>;

  // Fails, naming the path, if the file cannot be read, holds nothing or is invalid.
  static absl::StatusOr<std::unique_ptr<ConfigFile>> Open(std::string path);

  // The last valid version.
  [[nodiscard]] std::shared_ptr<const Config> current() const;

  // Calls Poll twice a second on a thread of its own, and `on_change` there with each new version, until this object
  // is destroyed. Call it once.
  void Watch(OnChange on_change);

  // Looks at the file once, and returns a new valid version or null. A change counts only when three looks in a row
  // agree, as it may be half written. One that is refused is logged once. Not to be called beside Watch.
  std::shared_ptr<const Config> Poll();

 private:
  explicit ConfigFile(std::string path) : path_(std::move(path)) {}

  absl::StatusOr<std::shared_ptr<const Config>> Load() const;

  const std::string path_;
  absl::StatusOr<std::string> seen_;
  int looks_to_settle_ = 0;  // Zero once `seen_` has been judged.

  mutable std::mutex mutex_;
  std::shared_ptr<const Config> current_;
  std::condition_variable_any stop_;
  std::jthread watcher_;  // Last, so that it ends first.
};

}  // namespace berth
