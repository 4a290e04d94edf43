#include "examples/local/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace berth::local {

absl::StatusOr<pid_t> StartCommand(const std::string& command, const std::vector<std::string>& variables) {
  // Made before the fork, after which a program with threads may not allocate.
  std::vector<const char*> words = {"env"};
  for (const std::string& variable : variables) words.push_back(variable.c_str());
  words.insert(words.end(), {"/bin/sh", "-c", command.c_str(), nullptr});
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  // The child must not run this process's handlers.
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = fork();
  const int error = errno;
  if (pid >= 0) setpgid(pid, pid);
  if (pid == 0) {
    for (int number = 1; number < NSIG; ++number) (void)std::signal(number, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    closefrom(STDERR_FILENO + 1);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid < 0) return absl::ResourceExhaustedError("cannot fork: " + std::generic_category().message(error));
  if (pid > 0) return pid;
  execv("/usr/bin/env", const_cast<char* const*>(words.data()));
  _exit(127);
}

void SignalCommand(pid_t pid, int signal) { kill(-pid, signal); }

std::optional<Exit> ReapCommand() {
  siginfo_t ended{};
  // Until it is reaped, no other process can get its id.
  if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) return std::nullopt;
  SignalCommand(ended.si_pid, SIGKILL);
  waitpid(ended.si_pid, nullptr, 0);
  return Exit{ended.si_pid, ended.si_status + (ended.si_code == CLD_EXITED ? 0 : 128)};
}

}  // namespace berth::local
