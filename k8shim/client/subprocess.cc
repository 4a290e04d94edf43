#include "k8shim/client/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <map>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace berth {
namespace {

constexpr size_t kMaxOutputBytes = size_t{1} << 20;
constexpr size_t kErrorTailBytes = 1024;
// The pipes cannot tell when the program ends: a daemon that it started may keep them open.
constexpr absl::Duration kPollInterval = absl::Milliseconds(10);

std::vector<std::string> Environment(const Command& command) {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> variable = absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    variables.insert(variable);
  }
  for (const auto& [name, value] : command.env) variables[name] = value;
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(absl::StrCat(name, "=", value));
  return entries;
}

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns an errno. The child gets none of our sockets, and none of our blocked or ignored signals.
int SpawnInOwnGroup(const Command& command, int output_fd, int errors_fd, pid_t& pid) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output_fd, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors_fd, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> argv = command.argv;
  std::vector<std::string> env = Environment(command);
  const int error =
      posix_spawnp(&pid, argv.front().c_str(), &files, &attributes, Pointers(argv).data(), Pointers(env).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

absl::Status StatusOfExit(int wait_status) {
  if (WIFSIGNALED(wait_status)) return absl::AbortedError(absl::StrCat("was ended by signal ", WTERMSIG(wait_status)));
  if (WEXITSTATUS(wait_status) == 0) return absl::OkStatus();
  return absl::UnknownError(absl::StrCat("exited with ", WEXITSTATUS(wait_status)));
}

}  // namespace

Subprocess::Subprocess(EventLoop& loop, const Command& command, Done done)
    : loop_(loop), done_(std::move(done)), timeout_(command.timeout), timer_(loop) {
  if (const absl::Status status = Spawn(command); status.ok()) {
    timer_.Start(kPollInterval, [this] { Poll(); });
  } else {
    timer_.Start(absl::ZeroDuration(), [this, status] { Finish(status); });
  }
}

Subprocess::~Subprocess() { Kill(); }

absl::Status Subprocess::Spawn(const Command& command) {
  const int output_fd = OpenPipe(output_);
  const int errors_fd = OpenPipe(errors_);
  const int error = output_fd < 0 || errors_fd < 0 ? EMFILE : SpawnInOwnGroup(command, output_fd, errors_fd, pid_);
  for (const int fd : {output_fd, errors_fd}) {
    if (fd >= 0) close(fd);
  }
  if (error == 0) return absl::OkStatus();
  pid_ = 0;
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition,
          "cannot start: " + std::generic_category().message(error)};
}

// Returns the end to write to, or -1.
int Subprocess::OpenPipe(Pipe& pipe) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return -1;
  pipe.fd = ends[0];
  fcntl(pipe.fd, F_SETFL, O_NONBLOCK);
  loop_.Watch(pipe.fd, {.read = true}, [this, &pipe](EventLoop::Readiness) { Drain(pipe); });
  return ends[1];
}

void Subprocess::Drain(Pipe& pipe) {
  std::array<char, 4096> buffer{};
  while (pipe.fd >= 0) {
    const ssize_t count = read(pipe.fd, buffer.data(), buffer.size());
    if (count < 0) return;
    pipe.text.append(buffer.data(), static_cast<size_t>(count));
    if (count == 0 || pipe.text.size() > kMaxOutputBytes) Close(pipe);
  }
}

void Subprocess::Close(Pipe& pipe) {
  if (pipe.fd < 0) return;
  loop_.Unwatch(pipe.fd);
  close(std::exchange(pipe.fd, -1));
}

void Subprocess::Poll() {
  int wait_status = 0;
  if (waitpid(pid_, &wait_status, WNOHANG) != 0) pid_ = 0;
  Drain(output_);
  Drain(errors_);
  if (output_.text.size() > kMaxOutputBytes || errors_.text.size() > kMaxOutputBytes) {
    Finish(absl::ResourceExhaustedError("printed more than 1 MiB"));
  } else if (pid_ == 0) {
    Finish(StatusOfExit(wait_status));
  } else if (EventLoop::Now() - started_ > timeout_) {
    Finish(absl::DeadlineExceededError("did not finish within " + absl::FormatDuration(timeout_)));
  } else {
    timer_.Start(kPollInterval, [this] { Poll(); });
  }
}

void Subprocess::Finish(const absl::Status& status) {
  Kill();
  const Done done = std::move(done_);
  if (status.ok()) {
    done(std::move(output_.text));
    return;
  }
  absl::string_view tail = absl::StripAsciiWhitespace(errors_.text);
  if (tail.size() > kErrorTailBytes) tail.remove_prefix(tail.size() - kErrorTailBytes);
  done(absl::Status(status.code(), absl::StrCat(status.message(), tail.empty() ? "" : ": ", tail)));
}

void Subprocess::Kill() {
  Close(output_);
  Close(errors_);
  if (pid_ == 0) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // It may have left its group.
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

}  // namespace berth
