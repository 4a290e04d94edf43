#include "k8shim/client/credential_source.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/logging.h"
#include "common/small_file.h"
#include "k8shim/client/credential_files.h"
#include "k8shim/client/exec_plugin.h"

namespace berth {
namespace {

constexpr absl::Duration kPluginInterval = absl::Seconds(1);

Credentials StaticCredentials(const UserConfig& user) {
  Credentials credentials = {.certificate_pem = user.certificate_pem, .key_pem = user.key_pem};
  if (!user.token.empty()) credentials.authorization = "Bearer " + user.token;
  if (!user.basic_auth.empty()) credentials.authorization = "Basic " + absl::Base64Escape(user.basic_auth);
  return credentials;
}

// A file that is being replaced may be missing or partial for a moment; the last good text then stays.
void RereadPem(const std::string& path, std::string& pem) {
  if (path.empty()) return;
  const std::string text = ReadSmallFile(path).value_or("");
  if (HoldsPem(text)) pem = text;
}

}  // namespace

CredentialSource::CredentialSource(EventLoop& loop, const ClusterConfig& config, absl::Duration reread_after,
                                   PluginDone plugin_done)
    : loop_(loop),
      config_(config),
      reread_after_(reread_after),
      plugin_done_(std::move(plugin_done)),
      current_(std::make_shared<Credentials>(StaticCredentials(config.user))),
      run_timer_(loop) {}

CredentialSource::Shared CredentialSource::Get() {
  const absl::Duration now = EventLoop::Now();
  if (now < fresh_until_) return current_;
  if (!config_.user.exec) {
    ReadFiles();
    fresh_until_ = now + reread_after_;
    return current_;
  }
  if (!plugin_ && !run_timer_.pending()) {
    run_timer_.Start(next_run_ - now, [this, command = ExecPluginCommand(*config_.user.exec, config_.server)] {
      next_run_ = EventLoop::Now() + kPluginInterval;
      plugin_ = std::make_unique<Subprocess>(loop_, command, [this](const auto& output) { OnPluginOutput(output); });
    });
  }
  return nullptr;
}

void CredentialSource::Refused(const Shared& used) {
  if (used == current_) fresh_until_ = -absl::InfiniteDuration();
}

void CredentialSource::DoubtFiles() {
  if (!config_.user.exec) Refused(current_);
}

void CredentialSource::ReadFiles() {
  const UserConfig& user = config_.user;
  Credentials next = *current_;
  if (!user.token_file.empty()) {
    if (const absl::StatusOr<std::string> token = ReadTokenFile(user.token_file); token.ok()) {
      next.authorization = "Bearer " + *token;
    } else {
      LogWarning("keeping the previous token: %s", token.status().message());
    }
  }
  RereadPem(user.certificate_file, next.certificate_pem);
  RereadPem(user.key_file, next.key_pem);
  if (next != *current_) current_ = std::make_shared<Credentials>(std::move(next));
}

void CredentialSource::OnPluginOutput(const absl::StatusOr<std::string>& output) {
  const ExecConfig exec = config_.user.exec.value_or(ExecConfig());
  const absl::StatusOr<ExecCredential> parsed =
      output.ok() ? ParseExecCredential(exec, *output) : absl::StatusOr<ExecCredential>(output.status());
  plugin_.reset();
  if (!parsed.ok()) {
    const bool hint = absl::IsNotFound(parsed.status()) && !exec.install_hint.empty();
    plugin_done_(absl::UnauthenticatedError(absl::StrCat("exec plugin ", exec.command, ": ", parsed.status().message(),
                                                         hint ? ". " + exec.install_hint : "")));
    return;
  }
  current_ = std::make_shared<Credentials>(parsed->credentials);
  // Credentials that look expired already, as under a skewed clock, serve until the plugin may run again.
  fresh_until_ = EventLoop::Now() + std::max(parsed->expiry - absl::Now(), kPluginInterval);
  plugin_done_(current_);
}

}  // namespace berth
