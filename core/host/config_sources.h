#pragma once

#include <memory>
#include <string>

#include "core/config/config.h"
#include "core/model/decisions.h"

namespace berth {

// A berth.v1.Configuration.
struct ShimConfiguration {
  std::string text;
  std::string last_accepted_text;
  TextMap settings;
  std::string version;
  std::string read_error;
};

// Decides which configuration one partition runs: the core's file, else its shim's, else the built-in one. A refused
// text never leads to the built-in one.
class ConfigSources {
 public:
  explicit ConfigSources(std::string partition);

  void SetFile(std::shared_ptr<const Config> file) { file_ = std::move(file); }
  ConfigurationResult Offer(ShimConfiguration offered);
  // A snapshot without an offer withdraws earlier ones.
  void BeginSnapshot() { offered_on_stream_ = skips_snapshot_ = false; }
  void EndSnapshot();
  // For a stream without a snapshot: what the partition has now is what it runs.
  void SkipSnapshot() { skips_snapshot_ = true; }

  // Null if there is no valid one.
  [[nodiscard]] const std::shared_ptr<const Config>& config() const { return file_ ? file_ : shim_; }
  // This partition's part of it. If that is null, `Problem` says why.
  [[nodiscard]] std::shared_ptr<const PartitionConfig> PartitionPart() const;
  [[nodiscard]] std::string Problem() const;
  [[nodiscard]] const TextMap& settings() const { return settings_; }

 private:
  // Returns the error, or nothing if the text is now the shim's configuration.
  std::string Accept(const std::string& text);

  std::string partition_;
  std::shared_ptr<const Config> file_;
  std::shared_ptr<const Config> shim_;
  std::string shim_text_;
  std::string shim_problem_;
  TextMap settings_;
  bool offered_on_stream_ = false;
  bool skips_snapshot_ = false;
  bool is_settled_ = false;  // Otherwise shim_ is only what is assumed until the first snapshot says.
};

}  // namespace berth
