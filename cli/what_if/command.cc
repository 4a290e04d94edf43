#include "cli/what_if/command.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/queues_file.h"
#include "cli/what_if/draft.h"
#include "cli/what_if/report.h"
#include "common/utf8.h"

namespace berth::cli {
namespace {

// Apart from that of an error, so that a script can tell them apart.
constexpr int kExitNo = 3;

std::string ToJson(const google::protobuf::Message& message, bool with_defaults) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = with_defaults;
  options.preserve_proto_field_names = true;
  std::string text;
  return google::protobuf::util::MessageToJsonString(message, &text, options).ok() ? text : "";
}

absl::Status Compose(const Arguments& arguments, Draft& draft) {
  if (arguments.Has("config")) {
    const absl::StatusOr<QueuesFile> file = ReadQueuesFile(arguments.Text("config"));
    if (!file.ok()) return file.status();
    draft.question.set_queues_yaml(RepairUtf8(file->text));
    for (const std::string& warning : file->warnings) draft.notes.Add(warning);
  }
  for (const std::string& node : arguments.All("drain")) AddDrain(draft, RepairUtf8(absl::StripPrefix(node, "node/")));
  return draft.manifests.empty() ? absl::OkStatus() : AddNewWork(draft, arguments.Text("namespace"));
}

absl::StatusOr<v1::WhatIfAnswer> Ask(Connection& connection, const v1::WhatIfQuestion& question) {
  v1::WhatIfAnswer answer;
  if (question.asks().empty() && !question.has_queues_yaml() && question.drain_nodes().empty()) return answer;
  const absl::StatusOr<std::string> body =
      connection.Core({.verb = Verb::kPost,
                       .path = ApiPath({"ws", "v1", "partition", connection.partition(), "what-if"}),
                       .body = ToJson(question, /*with_defaults=*/false)});
  if (!body.ok()) return body.status();
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (const auto parsed = google::protobuf::util::JsonStringToMessage(*body, &answer, options); !parsed.ok())
    return absl::InternalError("the core's answer cannot be read: " + parsed.message().ToString());
  return answer;
}

void AddWhatTheCoreWasNotTold(const Draft& draft, v1::WhatIfAnswer& answer) {
  for (const std::string& note : draft.notes.all()) answer.add_notes(RepairUtf8(note));
  if (std::ranges::any_of(answer.drained(), &v1::Fate::rules_unknown)) {
    answer.add_notes(
        "Some drained pods were not read from the API server, so their node selectors, affinity, tolerations and "
        "volumes may be missing. Check that --context names this core's cluster.");
  }
  if (draft.held.empty()) return;
  std::map<std::string, v1::Waiting> by_cause;
  for (const HeldPod& pod : draft.held) {
    v1::Fate& fate = *answer.add_asks();
    fate.set_id(pod.id);
    fate.set_name(pod.name);
    fate.set_outcome(v1::Fate::WAITS);
    by_cause[pod.why].add_ask_ids(pod.id);
  }
  for (const auto& [why, waiting] : by_cause) (*answer.add_waiting() = waiting).set_message(RepairUtf8(why));
  const absl::string_view rest = absl::StripPrefix(answer.message(), answer.yes() ? "Yes." : "No.");
  answer.set_message(
      absl::StrCat("No. ", draft.held.size(), " of the new pods would wait whatever room there is.", rest));
  answer.set_yes(false);
}

Exit Run(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  if (!arguments.Has("filename") && !arguments.Has("config") && !arguments.Has("drain"))
    return absl::InvalidArgumentError("what-if needs -f FILE, --config FILE or --drain NODE");
  std::vector<Manifest> manifests;
  for (const std::string& path : arguments.All("filename")) {
    const absl::StatusOr<std::vector<Manifest>> read = ReadManifests(path);
    if (!read.ok()) return read.status();
    manifests.insert(manifests.end(), read->begin(), read->end());
  }
  Draft draft(call.connection, manifests);
  if (absl::Status composed = Compose(arguments, draft); !composed.ok()) return composed;
  absl::StatusOr<v1::WhatIfAnswer> answer = Ask(call.connection, draft.question);
  if (!answer.ok()) return answer.status();
  AddWhatTheCoreWasNotTold(draft, *answer);
  if (IsData(call.format)) {
    PrintData(Answer(ToJson(*answer, /*with_defaults=*/true)).root(), call.format);
  } else {
    PrintReport(*answer, call.format);
  }
  return answer->yes() ? EXIT_SUCCESS : kExitNo;
}

}  // namespace

Command WhatIfCommand() {
  return {.name = "what-if",
          .aliases = {"whatif"},
          .usage = "[-f FILE] [--config FILE] [--drain NODE]",
          .summary = "Show what a job, a queue configuration or a drain would do",
          .description = R"(
Has the core play the change on a copy of the cluster, and shows what would start and where, what
would be evicted, and why the rest would wait. Nothing changes. The three flags may be combined.
Exits with 0 for yes, 3 for no and 1 for an error. A FILE of - is standard input.)",
          .examples = R"(
kubectl berth what-if -f job.yaml
kubectl berth what-if --config queues.yaml
kubectl berth what-if --drain node-1 --drain node-2)",
          .flags = {{"filename", 'f', "FILE", "Pods, Jobs, Deployments or gangs, as YAML or JSON. May be repeated."},
                    {"config", 0, "FILE", "A queues.yaml, or its ConfigMap, in place of the present one."},
                    {"drain", 0, "NODE", "A node whose pods must go elsewhere. May be repeated."}},
          .run = Run};
}

}  // namespace berth::cli
