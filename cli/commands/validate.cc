#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "cli/commands/commands.h"
#include "cli/queues_file.h"
#include "cli/views.h"
#include "common/json_writer.h"

namespace berth::cli {
namespace {

Exit Run(const Invocation& call) {
  absl::StatusOr<QueuesFile> file = ReadQueuesFile(call.arguments.operands().front());
  if (!file.ok()) return file.status();
  const absl::StatusOr<std::string> body = call.connection.Core({.verb = Verb::kPost,
                                                                 .path = ApiPath({"ws", "v1", "validate-conf"}),
                                                                 .query = {{"warnings", "true"}},
                                                                 .body = file->text});
  if (!body.ok()) return body.status();
  const Answer verdict(*body);
  const bool valid = verdict["allowed"].Bool();
  std::vector<std::string>& warnings = file->warnings;
  for (const Json warning : verdict["warnings"].Items()) warnings.push_back(warning.String());

  if (IsData(call.format)) {
    JsonWriter json;
    json.BeginObject().Key("source").String(file->name).Key("valid").Bool(valid);
    if (!valid) json.Key("reason").String(verdict["reason"].Text());
    json.Key("warnings").BeginArray();
    for (const std::string& warning : warnings) json.String(warning);
    PrintData(Answer(json.EndArray().EndObject().Take()).root(), call.format);
  } else {
    for (const std::string& warning : warnings) PrintNote("Warning: " + warning);
    if (!valid) return absl::InvalidArgumentError(absl::StrCat(file->name, ": ", verdict["reason"].Text()));
    PrintLine(file->name + (warnings.empty() ? ": valid" : ": valid, with warnings"));
  }
  return valid && (warnings.empty() || !call.arguments.Switch("strict")) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

Command ValidateCommand() {
  return {.name = "validate",
          .usage = "FILE",
          .min_operands = 1,
          .max_operands = 1,
          .summary = "Check a queue configuration without applying it",
          .description = R"(
Has the core check a queues.yaml, or a manifest with the ConfigMap that holds one. Nothing changes.
For a ConfigMap, line numbers count from the start of the key's text. A FILE of - is standard input.)",
          .examples = R"(
kubectl berth validate queues.yaml
kubectl get configmap yunikorn-configs -n yunikorn -o yaml | kubectl berth validate -)",
          .flags = {{"strict", 0, "", "Fail on warnings too."}},
          .run = Run};
}

}  // namespace berth::cli
