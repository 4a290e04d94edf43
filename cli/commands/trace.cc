#include "absl/strings/str_cat.h"
#include "cli/commands/application_names.h"
#include "cli/commands/commands.h"
#include "cli/commands/history.h"
#include "cli/commands/tables.h"
#include "common/json_writer.h"

namespace berth::cli {
namespace {

constexpr int64_t kMostEvents = 1000;

absl::StatusOr<Answer> FindApplication(Connection& connection, const std::string& name) {
  const absl::StatusOr<std::string> space = connection.Namespace();
  if (!space.ok()) return space.status();
  const absl::StatusOr<std::string> id = FindApplicationId(connection, *space, name);
  if (!id.ok()) return id.status();
  absl::StatusOr<Answer> application = GetView(connection, "application", {{"id", *id}});
  if (!absl::IsNotFound(application.status())) return application;
  return absl::NotFoundError(absl::StrCat("Berth knows no application \"", name, "\" in namespace ", *space,
                                          ". To list them: kubectl berth apps -A --state all"));
}

// The application keeps its states for longer than the history keeps its records.
Table Timeline(const Answer& application, const std::vector<Json>& events, Format format) {
  struct Step {
    Json time;
    std::string name, pod, details;
  };
  std::vector<Step> steps;
  const int64_t first_record = events.empty() ? INT64_MAX : events.front()["time"].Int();
  for (const Json change : application["timeline"].Items()) {
    if (change["time"].Int() < first_record) steps.push_back({change["time"], change["state"].String()});
  }
  for (const Json event : events)
    steps.push_back({event["time"], EventName(event), event["pod"].String(), EventDetails(event)});
  Table table({"TIME", "AFTER", "EVENT", "POD", "DETAILS"}, format);
  for (const Step& step : steps) {
    table.Add({Timestamp(step.time), Age(absl::Milliseconds(step.time.Int() - steps.front().time.Int())), step.name,
               step.pod, step.details});
  }
  return table;
}

Table Gangs(const Answer& application, Format format) {
  Table table({"GANG", "STATE", "GROUP", "MIN", "PLACED", "WAITING", "SLOTS", "REASON"}, format);
  for (const Json gang : application["gangs"].Items()) {
    for (const Json group : gang["groups"].Items()) {
      std::vector<std::string> row = {gang["id"].String(), gang["state"].String(), group["name"].String()};
      for (const char* count : {"min", "placed", "waiting", "slots"}) row.push_back(absl::StrCat(group[count].Int()));
      row.push_back(gang["message"].String());
      table.Add(std::move(row));
    }
  }
  return table;
}

void PrintSection(absl::string_view heading, const Table& table) {
  if (table.empty()) return;
  PrintLine();
  PrintLine(heading);
  table.Print("  ");
}

Exit Run(const Invocation& call) {
  const absl::StatusOr<Answer> overview = CheckOverview(call.connection);
  if (!overview.ok()) return overview.status();
  const absl::StatusOr<Answer> found = FindApplication(call.connection, call.arguments.operands().front());
  if (!found.ok()) return found.status();
  const Answer& application = *found;
  const std::string id = application["id"].String();
  const absl::StatusOr<Listing> pods = ListView(call.connection, "pods", {{"application", id}});
  if (!pods.ok()) return pods.status();
  // An earlier application may have had the same id.
  const auto states = application["timeline"].Items();
  absl::StatusOr<Listing> events =
      ReadHistory(call.connection, {.filters = {{"application", id}, {"type", "app,request"}},
                                    .since = states.empty() ? 0 : states.front()["time"].Int(),
                                    .most = kMostEvents});
  if (!events.ok()) {
    PrintNote(absl::StrCat("Warning: the history is missing: ", events.status().message()));
    events = Listing();
  }

  if (IsData(call.format)) {
    JsonWriter json;
    json.BeginObject().Key("application").Raw(application.root().Literal()).Key("pods").Raw(pods->Literal());
    PrintData(Answer(json.Key("events").Raw(events->Literal()).EndObject().Take()).root(), call.format);
    return 0;
  }
  PrintFields({{"Application", ShortName(application.root())},
               {"Namespace", application["namespace"].String()},
               {"Queue", application["queue"].String()},
               {"User", application["user"].String()},
               {"State", application["state"].String()},
               {"Submitted", Timestamp(application["submitted"])},
               {"Started", Timestamp(application["started"])},
               {"Finished", Timestamp(application["finished"])},
               {"Used", Amounts(application["used"])},
               {"Reserved", Amounts(application["reserved"])},
               {"Pending", Amounts(application["pending"])},
               {"Peak", Amounts(application["peak"])},
               {"Reason", application["message"].String()}});
  const bool cut = std::ssize(events->items) == kMostEvents;
  PrintSection(cut ? absl::StrCat("Timeline (with the last ", kMostEvents, " events):") : "Timeline:",
               Timeline(application, events->items, call.format));
  PrintSection("Gangs:", Gangs(application, call.format));
  PrintSection("Pods:", PodTable(pods->items, call.format, (*overview)["dryRun"].Bool()));
  return 0;
}

}  // namespace

Command TraceCommand() {
  return {.name = "trace",
          .usage = "APP",
          .min_operands = 1,
          .max_operands = 1,
          .summary = "Tell one application's story",
          .description = R"(
Shows an application from its submission until now or its end: what happened when, its gangs, and
each pod with its node or the reason why it waits. APP is a name from `kubectl berth apps`.)",
          .examples = R"(
kubectl berth trace train -n ml
kubectl berth trace job/etl -o json)",
          .run = Run};
}

}  // namespace berth::cli
