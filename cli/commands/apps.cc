#include "absl/strings/str_cat.h"
#include "cli/commands/application_names.h"
#include "cli/commands/commands.h"
#include "cli/commands/tables.h"

namespace berth::cli {
namespace {

void PrintApplications(const Invocation& call, const std::vector<Json>& applications, bool with_namespace) {
  const std::vector<std::string> resources = ChooseResources(call.arguments, applications, {"used", "pending"});
  const auto shown = [&](std::vector<std::string> row) {
    if (!with_namespace) row.erase(row.begin());
    return row;
  };
  Table table(shown(Headings({"NAMESPACE", "NAME", "QUEUE", "STATE", "PODS", "WAITING"}, resources,
                             {"AGE", "USER", "PENDING", "REASON"})),
              call.format, 3);
  for (const Json application : applications) {
    std::vector<std::string> row = {application["namespace"].String(), ShortName(application),
                                    application["queue"].String(), application["state"].String()};
    for (const char* count : {"pods", "waitingPods"}) row.push_back(absl::StrCat(application[count].Int()));
    for (const std::string& resource : resources) row.push_back(Amount(resource, application["used"][resource].Int()));
    row.insert(row.end(), {AgeSince(application["submitted"]), application["user"].String(),
                           Amounts(application["pending"]), application["message"].String()});
    table.Add(shown(std::move(row)));
  }
  table.Print();
}

Exit Run(const Invocation& call) {
  const absl::StatusOr<std::string> space = ChosenNamespace(call);
  if (!space.ok()) return space.status();
  if (const absl::StatusOr<Answer> overview = CheckOverview(call.connection); !overview.ok()) return overview.status();
  const std::string state = call.arguments.Text("state", "active");
  const absl::StatusOr<Listing> applications = ListView(call.connection, "applications",
                                                        {{"namespace", *space},
                                                         {"queue", call.arguments.Text("queue")},
                                                         {"user", call.arguments.Text("owner")},
                                                         {"state", state == "all" ? "" : state},
                                                         {"sort", call.arguments.Text("sort-by")},
                                                         {"resource", call.arguments.Text("resource")}});
  if (!applications.ok()) return applications.status();
  if (IsData(call.format)) {
    PrintItems(*applications, call.format);
  } else if (applications->items.empty()) {
    PrintNote(absl::StrCat("No applications found", space->empty() ? "" : " in namespace ", *space, "."));
  } else {
    PrintApplications(call, applications->items, space->empty());
  }
  return 0;
}

}  // namespace

Command AppsCommand() {
  return {
      .name = "apps",
      .aliases = {"app", "applications"},
      .summary = "List the applications",
      .description = R"(
Lists the applications that have not finished, the newest first, with what they use.
-o wide adds what they still want, and why they wait.)",
      .examples = R"(
# Who has the GPUs?
kubectl berth apps -A --resource nvidia.com/gpu --sort-by used

kubectl berth apps -n ml -o wide
kubectl berth apps -A --queue root.etl --state finished)",
      .flags = {kAllNamespaces,
                kResourceFlag,
                {"queue", 0, "QUEUE", "Only those in this queue or below it."},
                {"owner", 0, "USER", "Only this user's."},
                {"state", 0, "STATE", "active (the default), finished, all, or states such as Running,Accepted."},
                {"sort-by", 0, "KEY", "submitted, name, pods, waitingPods, or by cpu or --resource: used, pending."}},
      .run = Run};
}

}  // namespace berth::cli
