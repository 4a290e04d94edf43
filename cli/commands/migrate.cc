#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/commands/commands.h"
#include "cli/views.h"
#include "common/json_writer.h"

namespace berth::cli {
namespace {

// Between watches, the deadline is checked.
constexpr absl::Duration kWatchTime = absl::Seconds(5);

std::string MigrationsPath(const std::string& space) {
  return ApiPath({"apis", "berth.dev", "v1alpha1", "namespaces", space, "migrations"});
}

std::string NewMigration(const std::string& pod, const std::string& node) {
  constexpr size_t kLongestStem = 50;
  std::string stem = pod.substr(0, kLongestStem);
  stem.erase(stem.find_last_not_of(".-") + 1);
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("berth.dev/v1alpha1").Key("kind").String("Migration");
  json.Key("metadata").BeginObject().Key("generateName").String(stem + "-").EndObject();
  json.Key("spec").BeginObject().Key("pod").String(pod);
  if (!node.empty()) json.Key("node").String(node);
  return json.EndObject().EndObject().Take();
}

// Prints each change of one Migration.
class Progress {
 public:
  Progress(const Invocation& call, const Answer& created)
      : call_(call),
        space_(created["metadata"]["namespace"].String()),
        name_(created["metadata"]["name"].String()),
        latest_(created) {}

  [[nodiscard]] const Answer& latest() const { return latest_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  void Say(absl::string_view line) const { IsData(call_.format) ? PrintNote(line) : PrintLine(line); }

  // Ok once it has a final phase.
  absl::Status Await(absl::Duration timeout) {
    bool hinted = false;
    bool lost = false;
    while (!finished()) {
      const absl::Duration waited = absl::Now() - start_;
      if (deleted_) return absl::AbortedError(absl::StrCat("migration ", name_, " was deleted before it finished"));
      if (waited >= timeout) {
        return absl::DeadlineExceededError(
            absl::StrCat("migration ", name_, " has not finished within --timeout, and goes on. ",
                         "To undo it: kubectl delete migration -n ", space_, " ", name_));
      }
      if (phase().empty() && waited >= kWatchTime && !std::exchange(hinted, true))
        PrintNote("Berth has not answered yet. Is berth-k8shim running, and without --dry-run?");
      const absl::Status status = WatchFor(std::min(kWatchTime, timeout - waited));
      if (!status.ok() && !absl::IsUnavailable(status)) return status;
      if (!status.ok() && !lost) PrintNote(absl::StrCat("Reconnecting after: ", status.message()));
      lost = !status.ok();
      if (lost) absl::SleepFor(absl::Seconds(1));
    }
    return absl::OkStatus();
  }

  [[nodiscard]] absl::string_view phase() const { return latest_["status"]["phase"].Text(); }

 private:
  [[nodiscard]] bool finished() const {
    return phase() == "Succeeded" || phase() == "Undone" || phase() == "Refused" || phase() == "Failed";
  }

  void Note(Answer migration) {
    const Answer before = std::exchange(latest_, std::move(migration));
    const absl::string_view message = latest_["status"]["message"].Text();
    if (phase() == before["status"]["phase"].Text() && message == before["status"]["message"].Text()) return;
    Say(absl::StrFormat("%6.1fs  %-10s %s", absl::ToDoubleSeconds(absl::Now() - start_), phase(), message));
  }

  absl::Status WatchFor(absl::Duration time) {
    bool expired = false;
    const absl::Status status = call_.connection.Watch(
        {.path = MigrationsPath(space_),
         .query = {{"watch", "true"},
                   {"fieldSelector", "metadata.name=" + name_},
                   {"resourceVersion", version_.empty() ? latest_["metadata"]["resourceVersion"].String() : version_},
                   {"timeoutSeconds", absl::StrCat(absl::ToInt64Seconds(absl::Ceil(time, absl::Seconds(1))))}}},
        [&](absl::string_view line) {
          const Answer event(line);
          expired = event["type"].Text() == "ERROR";
          deleted_ = event["type"].Text() == "DELETED";
          version_ = event["object"]["metadata"]["resourceVersion"].String();
          if (!expired && event["object"].is_object()) Note(Answer(event["object"].Literal()));
          return !expired && !deleted_ && !finished();
        });
    return expired ? ListAgain() : status;
  }

  // When the server has forgotten our place.
  absl::Status ListAgain() {
    const absl::StatusOr<std::string> body =
        call_.connection.Api({.path = MigrationsPath(space_), .query = {{"fieldSelector", "metadata.name=" + name_}}});
    if (!body.ok()) return body.status();
    const Answer list(*body);
    version_ = list["metadata"]["resourceVersion"].String();
    deleted_ = list["items"].Items().empty();
    for (const Json migration : list["items"].Items()) Note(Answer(migration.Literal()));
    return absl::OkStatus();
  }

  const Invocation& call_;
  const std::string space_;
  const std::string name_;
  const absl::Time start_ = absl::Now();
  Answer latest_;
  std::string version_;
  bool deleted_ = false;
};

absl::StatusOr<Answer> Create(const Invocation& call, const Name& pod) {
  const std::string node = call.arguments.Text("to");
  if (call.arguments.Has("to") && node.empty()) return absl::InvalidArgumentError("--to must not be empty");
  // A slip should leave no object behind. Whoever may not read pods is told by the shim.
  if (absl::IsNotFound(
          call.connection.Api({.path = ApiPath({"api", "v1", "namespaces", pod.space, "pods", pod.name})}).status()))
    return absl::NotFoundError(absl::StrCat("there is no pod \"", pod.name, "\" in namespace ", pod.space));
  const absl::StatusOr<std::string> created = call.connection.Api(
      {.verb = Verb::kPost, .path = MigrationsPath(pod.space), .body = NewMigration(pod.name, node)});
  if (absl::IsNotFound(created.status()))
    return absl::FailedPreconditionError("the cluster has no Migration CRD. Install deploy/crds/migrations.yaml.");
  if (!created.ok()) return created.status();
  return Answer(*created);
}

std::string DescribeSuccess(const Name& pod, Json status) {
  std::string text =
      absl::StrCat("Moved ", pod.ToString(), " from ", status["from"].Text(), " to ", status["to"].Text());
  if (const absl::string_view target = status["target"]["name"].Text(); !target.empty() && target != pod.name)
    absl::StrAppend(&text, ", where it is ", target);
  if (const Json pause = status["pauseMilliseconds"]; pause.present())
    absl::StrAppend(&text, ". It paused for ", pause.Int(), " ms");
  return text + ".";
}

Exit Run(const Invocation& call) {
  const absl::StatusOr<absl::Duration> timeout = call.arguments.Duration("timeout", absl::ZeroDuration());
  if (!timeout.ok()) return timeout.status();
  const absl::StatusOr<Name> pod = ReadPodName(call.connection, call.arguments.operands().front());
  if (!pod.ok()) return pod.status();
  const absl::StatusOr<Answer> created = Create(call, *pod);
  if (!created.ok()) return created.status();

  Progress progress(call, *created);
  progress.Say(absl::StrCat("migration.berth.dev/", progress.name(), " created"));
  const bool wait = !call.arguments.Has("wait") || call.arguments.Switch("wait");
  absl::Status awaited =
      wait ? progress.Await(*timeout == absl::ZeroDuration() ? absl::InfiniteDuration() : *timeout) : absl::OkStatus();
  if (IsData(call.format)) PrintData(progress.latest().root(), call.format);
  if (!awaited.ok()) return awaited;
  if (!wait) return 0;
  const Json status = progress.latest()["status"];
  if (progress.phase() != "Succeeded") {
    return absl::AbortedError(
        absl::StrCat("the move of ", pod->ToString(), " ended as ", progress.phase(), ": ", status["message"].Text()));
  }
  progress.Say(DescribeSuccess(*pod, status));
  return 0;
}

}  // namespace

Command MigrateCommand() {
  return {.name = "migrate",
          .usage = "POD [--to NODE]",
          .min_operands = 1,
          .max_operands = 1,
          .summary = "Move a running pod to another node",
          .description = R"(
Creates a Migration for the pod and shows each phase. It fails unless the move succeeds.
Interrupting it does not stop the move. To undo one that has not committed, delete its Migration.)",
          .examples = R"(
# Let Berth choose the node
kubectl berth migrate web-7d4b9-x2x5k -n shop

kubectl berth migrate shop/db-0 --to n2 --timeout 10m)",
          .flags = {{"to", 0, "NODE", "Where to. Without it, Berth chooses."},
                    {"wait", 0, "", "With --wait=false, return once the Migration is created."},
                    {"timeout", 0, "DURATION", "Stop waiting after this long. The move goes on."}},
          .run = Run};
}

}  // namespace berth::cli
