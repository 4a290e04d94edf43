#include <pwd.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "absl/flags/flag.h"
#include "absl/time/clock.h"
#include "common/flags.h"
#include "common/host_port.h"
#include "common/logging.h"
#include "examples/local/local_shim.h"
#include "shimlib/tls_flags.h"

ABSL_FLAG(berth::HostPort, core, (berth::HostPort{"127.0.0.1", 9090}), "The gRPC address of berth-core.");
ABSL_FLAG(std::string, partition, "local", "This machine's name in the core.");
ABSL_FLAG(std::string, jobs, "jobs.yaml", "The file of jobs. SIGHUP reads it again, and adds the new ones.");
ABSL_FLAG(absl::Duration, grace, absl::Seconds(10), "How long a command that is told to stop has until it is killed.");

namespace berth::local {
namespace {

namespace asio = boost::asio;

// Long enough for the last releases to reach the core.
constexpr absl::Duration kFarewell = absl::Milliseconds(250);

CoreStream::Executor ExecutorOf(asio::io_context& loop) {
  return {.post = [&loop](std::function<void()> task) { asio::post(loop, std::move(task)); },
          .after =
              [&loop](absl::Duration delay, std::function<void()> task) {
                auto timer = std::make_shared<asio::steady_timer>(loop, absl::ToChronoNanoseconds(delay));
                timer->async_wait([timer, task = std::move(task)](const auto& /*error*/) { task(); });
              }};
}

bool Load(LocalShim& shim) {
  const absl::StatusOr<JobFile> file = LoadJobs(absl::GetFlag(FLAGS_jobs));
  file.ok() ? shim.Load(*file) : LogError("%s", file.status().message());
  return file.ok();
}

void FollowSignals(asio::signal_set& signals, LocalShim& shim) {
  signals.async_wait([&](const boost::system::error_code& error, int signal) {
    if (error) return;
    if (signal == SIGHUP) Load(shim);
    if (signal == SIGINT || signal == SIGTERM) shim.StopAll();
    shim.Reap();
    FollowSignals(signals, shim);
  });
}

int Run() {
  const absl::StatusOr<CoreTls> tls = ReadTlsFlags(absl::GetFlag(FLAGS_core));
  if (!tls.ok()) {
    LogError("%s", tls.status().message());
    return EXIT_FAILURE;
  }
  asio::io_context loop;
  const CoreStream::Executor executor = ExecutorOf(loop);
  int status = EXIT_FAILURE;
  const passwd* user = getpwuid(getuid());
  LocalShim shim({asio::ip::host_name(), user == nullptr ? "" : user->pw_name, absl::GetFlag(FLAGS_grace)}, executor,
                 [&](bool succeeded) {
                   status = succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
                   executor.after(kFarewell, [&] { loop.stop(); });
                 });
  asio::signal_set signals(loop, SIGINT, SIGTERM, SIGHUP);
  signals.add(SIGCHLD);
  FollowSignals(signals, shim);
  if (!Load(shim)) return EXIT_FAILURE;
  const CoreStream stream({.address = absl::GetFlag(FLAGS_core).ToString(),
                           .tls = *tls,
                           .partition = absl::GetFlag(FLAGS_partition),
                           .shim_name = "berth-local",
                           .start_time = absl::Now()},
                          executor, shim);
  loop.run();
  return status;
}

}  // namespace
}  // namespace berth::local

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "berth-local runs a file of shell jobs on this machine, as berth-core decides.");
  berth::InitLogging("berth-local");
  return berth::local::Run();
}
