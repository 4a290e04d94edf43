#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/commands/commands.h"
#include "cli/commands/tables.h"
#include "common/json_writer.h"
#include "k8shim/translate/objects.h"

namespace berth::cli {
namespace {

struct Finding {
  std::string state;
  std::string message;
  std::string node;
  Json view;  // The pod in the core's view.
  Json refusals;
};

void PrintRefusals(Json refusals) {
  Table table({"RULE", "SUBJECT", "NODES", "NEEDED", "AVAILABLE", "LIMIT", "QUEUE"}, Format::kTable);
  for (const Json refusal : refusals.Items()) {
    std::vector<std::string> row = {refusal["rule"].String(), refusal["subject"].String(), refusal["nodes"].Literal()};
    for (const char* field : {"needed", "available", "limit"}) {
      const bool known =
          refusal[field].present() || (refusal["needed"].present() && field == absl::string_view("available"));
      row.push_back(known ? Amount(refusal["subject"].Text(), refusal[field].Int()) : "");
    }
    row.push_back(refusal["queue"].String());
    table.Add(std::move(row));
  }
  if (table.empty()) return;
  PrintLine();
  table.Print();
}

void Print(const Name& pod, const Finding& finding, Format format) {
  const Json view = finding.view;
  if (IsData(format)) {
    JsonWriter json;
    json.BeginObject().Key("namespace").String(pod.space).Key("name").String(pod.name);
    json.Key("state").String(finding.state).Key("message").String(finding.message);
    if (!finding.node.empty()) json.Key("node").String(finding.node);
    for (const char* text : {"application", "queue", "gang"}) {
      if (view[text].present()) json.Key(text).String(view[text].Text());
    }
    if (view["request"].present()) json.Key("request").Raw(view["request"].Literal());
    if (finding.refusals.present()) json.Key("refusals").Raw(finding.refusals.Literal());
    return PrintData(Answer(json.EndObject().Take()).root(), format);
  }
  PrintFields({{"Pod", pod.ToString()},
               {"State", finding.state},
               {"Node", finding.node},
               {"Application", view["application"].String()},
               {"Gang", view["gang"].String()},
               {"Queue", view["queue"].String()},
               {"Requests", Amounts(view["request"])},
               {"Age", AgeSince(view["created"])},
               {"Reason", finding.message}});
  if (format == Format::kWide) PrintRefusals(finding.refusals);
}

std::string DescribePlaced(Json view, const std::string& state, const std::string& node) {
  if (view["message"].present()) return view["message"].String();
  if (state == "WouldPlace") return absl::StrCat("Berth would place it on ", node, ".");
  if (state == "Placed") return absl::StrCat("Berth has chosen ", node, ", and is binding it.");
  if (state == "Ending")
    return absl::StrCat("It has been deleted, and holds its room on ", node, " until it has stopped.");
  if (state == "Moving") return absl::StrCat("It is being moved away from ", node, ".");
  const absl::string_view kind = view["kind"].Text();
  return absl::StrCat("It does not wait: it is on ", node,
                      kind == "foreign"  ? ", and is not Berth's to schedule"
                      : kind == "static" ? ", as a static pod"
                                         : "",
                      ".");
}

Exit ExplainKnown(const Invocation& call, const Name& pod, const Answer& explanation, bool dry_run) {
  const std::string node = explanation["nodeId"].String();
  const absl::StatusOr<Listing> alike =
      ListView(call.connection, "pods", {{"namespace", pod.space}, {"search", pod.name}});
  if (!alike.ok()) return alike.status();
  Finding finding = {.state = node.empty() ? "Waiting" : "Placed", .node = node, .refusals = explanation["refusals"]};
  for (const Json view : alike->items) {
    if (view["id"].Text() == explanation["allocationKey"].Text()) finding.view = view;
  }
  // The view may be a little older than the explanation.
  const absl::string_view seen = finding.view["state"].Text();
  const bool agrees = finding.view.present() && node.empty() == (seen == "Waiting" || seen == "Reserved");
  if (agrees) finding.state = PodState(finding.view, dry_run);
  finding.message =
      agrees && !node.empty() ? DescribePlaced(finding.view, finding.state, node) : explanation["message"].String();
  Print(pod, finding, call.format);
  return 0;
}

// Why the core does not know a pod that exists.
Finding ExplainUnknown(Json pod) {
  const Json spec = pod["spec"];
  const std::string node = spec["nodeName"].String();
  const absl::string_view phase = pod["status"]["phase"].Text();
  if (phase == "Succeeded" || phase == "Failed")
    return {"Finished", absl::StrCat("It has finished, in phase ", phase, ", and holds no room."), node};
  if (!node.empty())
    return {"Bound", absl::StrCat("It does not wait: it is on ", node, ". The core has not heard of it."), node};
  if (pod["metadata"]["deletionTimestamp"].present()) return {"Ending", "It has been deleted, and will not be placed."};

  std::vector<absl::string_view> gates;
  for (const Json gate : spec["schedulingGates"].Items()) gates.push_back(gate["name"].Text());
  if (!gates.empty())
    return {"Gated", absl::StrCat("No scheduler looks at it until its scheduling gates are removed: ",
                                  absl::StrJoin(gates, ", "), ".")};

  std::string said;
  for (const Json condition : pod["status"]["conditions"].Items()) {
    if (condition["type"].Text() == "PodScheduled") said = condition["message"].String();
  }
  if (!said.empty() && pod["metadata"]["annotations"][k8shim::kCauseAnnotation].present()) return {"Waiting", said};
  const absl::string_view scheduler = spec["schedulerName"].Text();
  if (scheduler == "berth") {
    return {"Unseen",
            "The core has not heard of it. Check that berth-k8shim is ready, and that --partition is its own."};
  }
  return {
      "OtherScheduler",
      absl::StrCat("Its spec.schedulerName is \"", scheduler, "\", and Berth has not taken it. Berth places only pods ",
                   "that name one of the shim's --scheduler-name.", said.empty() ? "" : " Its scheduler says: ", said)};
}

Exit Run(const Invocation& call) {
  Connection& connection = call.connection;
  const absl::StatusOr<Name> pod = ReadPodName(connection, call.arguments.operands().front());
  if (!pod.ok()) return pod.status();
  const absl::StatusOr<Answer> overview = CheckOverview(connection);
  if (!overview.ok()) return overview.status();
  const bool dry_run = (*overview)["dryRun"].Bool();
  const absl::StatusOr<std::string> explanation = connection.Core(
      {.path = ApiPath({"ws", "v1", "partition", connection.partition(), "explain", pod->space, pod->name})});
  if (explanation.ok()) return ExplainKnown(call, *pod, Answer(*explanation), dry_run);
  if (!absl::IsNotFound(explanation.status())) return explanation.status();

  const absl::StatusOr<std::string> object =
      connection.Api({.path = ApiPath({"api", "v1", "namespaces", pod->space, "pods", pod->name})});
  if (absl::IsNotFound(object.status()))
    return absl::NotFoundError(absl::StrCat("there is no pod \"", pod->name, "\" in namespace ", pod->space));
  if (!object.ok()) {
    return absl::NotFoundError(absl::StrCat("the core does not know pod ", pod->ToString(),
                                            ", and the API server could not be asked: ", object.status().message()));
  }
  Finding finding = ExplainUnknown(Answer(*object).root());
  if (dry_run && (finding.state == "OtherScheduler" || finding.state == "Unseen"))
    finding.message +=
        " A dry run also leaves out a pod whose claims, gang or spec are in the way: see the shim's log.";
  Print(*pod, finding, call.format);
  return 0;
}

}  // namespace

Command WhyCommand() {
  return {.name = "why",
          .usage = "POD",
          .min_operands = 1,
          .max_operands = 1,
          .summary = "Say why a pod waits, or where it is",
          .description = R"(
Says why a pod waits, with the numbers of now. It also tells if the pod is placed, gated, finished
or another scheduler's. -o wide lists each rule that is in the way.)",
          .examples = R"(
kubectl berth why train-0 -n ml
kubectl berth why ml/train-0 -o wide)",
          .run = Run};
}

}  // namespace berth::cli
