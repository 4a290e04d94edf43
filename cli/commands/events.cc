#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/commands/application_names.h"
#include "cli/commands/commands.h"
#include "cli/commands/history.h"

namespace berth::cli {
namespace {

constexpr int64_t kUsualTail = 100;
constexpr absl::Duration kPollInterval = absl::Milliseconds(500);

absl::StatusOr<HistoryQuery> ReadQuery(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  const absl::StatusOr<absl::Duration> since = arguments.Duration("since", absl::InfiniteDuration());
  if (!since.ok()) return since.status();
  const absl::StatusOr<int64_t> tail = arguments.Text("tail") == "-1"
                                           ? INT64_MAX
                                           : arguments.Count("tail", arguments.Has("since") ? INT64_MAX : kUsualTail);
  if (!tail.ok()) return tail.status();

  // Nodes and queues are in no namespace.
  const bool everywhere =
      !arguments.Has("namespace") && (arguments.Has("node") || arguments.Has("queue") || arguments.Has("type"));
  absl::StatusOr<std::string> space = everywhere ? std::string() : ChosenNamespace(call);
  if (!space.ok()) return space.status();
  std::string pod = arguments.Text("pod");
  if (pod.find('/') != std::string::npos) {
    const absl::StatusOr<Name> name = ReadPodName(call.connection, pod);
    if (!name.ok()) return name.status();
    space = name->space;
    pod = name->name;
  }
  absl::StatusOr<std::string> application = arguments.Text("app");
  if (!application->empty()) application = FindApplicationId(call.connection, *space, arguments.Text("app"));
  if (!application.ok()) return application.status();
  // An id names its namespace.
  if (application->find('/') != std::string::npos) space = std::string();
  return HistoryQuery{.filters = {{"namespace", *space},
                                  {"pod", pod},
                                  {"application", *application},
                                  {"node", arguments.Text("node")},
                                  {"queue", arguments.Text("queue")},
                                  {"type", arguments.Text("type")},
                                  {"search", arguments.Text("search")}},
                      .since = absl::ToUnixMillis(absl::Now() - *since),
                      .most = *tail};
}

// The widths are fixed, since later lines are not known yet.
void PrintColumns(absl::string_view time, absl::string_view name, absl::string_view object, absl::string_view details) {
  PrintLine(absl::StrFormat("%-20s   %-20s   %-36s   %s", time, name, object, details));
}

void PrintEach(const Listing& events, Format format) {
  for (const Json event : events.items) {
    if (format == Format::kYaml) PrintLine("---");
    if (IsData(format)) {
      PrintData(event, format);
    } else {
      PrintColumns(Timestamp(event["time"]), EventName(event), EventObject(event), EventDetails(event));
    }
  }
}

// Goes on from `shown`, for as long as the core may come back.
absl::Status Follow(const Invocation& call, HistoryQuery query, Answer shown) {
  query.most = INT64_MAX;
  query.since = 0;
  bool lost = false;
  bool restarted = false;
  while (true) {
    absl::SleepFor(kPollInterval);
    const Json newest = shown["newest"];
    query.after = newest.present() && !restarted ? std::optional(newest.Int()) : std::nullopt;
    const absl::StatusOr<Listing> events = ReadHistory(call.connection, query);
    if (absl::IsPermissionDenied(events.status()) || absl::IsInvalidArgument(events.status())) return events.status();
    if (!events.ok()) {
      if (!std::exchange(lost, true)) PrintNote(absl::StrCat("Reconnecting after: ", events.status().message()));
      continue;
    }
    if (std::exchange(lost, false)) PrintNote("Reconnected.");
    const Answer& page = events->pages.front();
    if (!restarted && page["instance"].Text() != shown["instance"].Text()) {
      PrintNote("The core has restarted, with a new history.");
      restarted = true;
      continue;
    }
    if (query.after && page["oldest"].Int() > *query.after + 1)
      PrintNote("Some events were dropped before they were read.");
    PrintEach(*events, call.format);
    shown = page;
    restarted = false;
  }
}

Exit Run(const Invocation& call) {
  const absl::StatusOr<HistoryQuery> query = ReadQuery(call);
  if (!query.ok()) return query.status();
  const absl::StatusOr<Listing> events = ReadHistory(call.connection, *query);
  if (!events.ok()) return events.status();
  if (call.arguments.Switch("follow") || call.arguments.Switch("watch")) {
    if (!IsData(call.format)) PrintColumns("TIME", "EVENT", "OBJECT", "DETAILS");
    PrintEach(*events, call.format);
    return Follow(call, *query, events->pages.front());
  }
  if (IsData(call.format)) {
    PrintItems(*events, call.format);
    return 0;
  }
  Table table({"TIME", "EVENT", "OBJECT", "DETAILS", "ID"}, call.format, 1);
  for (const Json event : events->items)
    table.Add(
        {Timestamp(event["time"]), EventName(event), EventObject(event), EventDetails(event), event["id"].Literal()});
  if (table.empty()) {
    const std::string& space = query->filters.front().second;
    PrintNote(absl::StrCat("No events found", space.empty() ? "" : " in namespace ", space, "."));
  } else {
    table.Print();
  }
  return 0;
}

}  // namespace

Command EventsCommand() {
  return {.name = "events",
          .aliases = {"event", "ev"},
          .summary = "Show or follow the scheduler's history",
          .description = R"(
Shows the core's history, the oldest first. A + or - before an event says that something was added
or removed. With --node, --queue or --type it looks in every namespace, unless you give -n.)",
          .examples = R"(
kubectl berth events -n ml --pod train-0
kubectl berth events --node n17 --since 15m

# Follow everything from now on, across restarts of the core
kubectl berth events -A -f --tail 0)",
          .flags = {kAllNamespaces,
                    {"follow", 'f', "", "Go on printing new events until interrupted."},
                    {"watch", 'w', "", "The same."},
                    {"pod", 0, "POD", "Only this pod's."},
                    {"app", 0, "APP", "Only this application's."},
                    {"node", 0, "NODE", "Only this node's."},
                    {"queue", 0, "QUEUE", "Only those of this queue and below it."},
                    {"type", 0, "TYPES", "Any of request, app, node, queue, usergroup and partition, with commas."},
                    {"search", 0, "TEXT", "Only those that mention this."},
                    {"since", 0, "DURATION", "Only those newer than this, such as 15m."},
                    {"tail", 0, "COUNT", "Only the last so many: 100, or all with --since. -1 is all."}},
          .run = Run};
}

}  // namespace berth::cli
