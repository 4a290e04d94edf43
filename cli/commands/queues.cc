#include "absl/strings/str_cat.h"
#include "cli/commands/commands.h"
#include "cli/commands/tables.h"

namespace berth::cli {
namespace {

void PrintQueues(const Invocation& call, const std::vector<Json>& queues) {
  const std::vector<std::string> resources =
      ChooseResources(call.arguments, queues, {"used", "reserved", "pending", "guaranteed", "max"});
  Table table(Headings({"NAME", "APPS", "PODS", "WAITING"}, resources, {"RESERVED", "PENDING", "GUARANTEED", "TYPE"}),
              call.format, 4);
  for (const Json queue : queues) {
    std::vector<std::string> row = {queue["name"].String()};
    for (const char* count : {"applications", "pods", "waitingPods"}) row.push_back(absl::StrCat(queue[count].Int()));
    for (const std::string& resource : resources) {
      const Json max = queue["max"][resource];
      row.push_back(Amount(resource, queue["used"][resource].Int()) +
                    (max.present() ? "/" + Amount(resource, max.Int()) : ""));
    }
    for (const char* field : {"reserved", "pending", "guaranteed"}) row.push_back(Amounts(queue[field]));
    row.push_back(absl::StrCat(queue["leaf"].Bool() ? "leaf" : "parent", queue["dynamic"].Bool() ? ",dynamic" : "",
                               queue["draining"].Bool() ? ",draining" : ""));
    table.Add(std::move(row));
  }
  table.Print();
}

Exit Run(const Invocation& call) {
  if (const absl::StatusOr<Answer> overview = CheckOverview(call.connection); !overview.ok()) return overview.status();
  const std::string top = call.arguments.operands().empty() ? "" : call.arguments.operands().front();
  const absl::StatusOr<Listing> queues = ListView(call.connection, "queues", {{"queue", top}});
  if (!queues.ok()) return queues.status();
  if (queues->items.empty() && !top.empty())
    return absl::NotFoundError(absl::StrCat("there is no queue \"", top, "\". Give its whole path, such as root.ml."));
  if (IsData(call.format)) {
    PrintItems(*queues, call.format);
  } else {
    PrintQueues(call, queues->items);
  }
  return 0;
}

}  // namespace

Command QueuesCommand() {
  return {.name = "queues",
          .aliases = {"queue"},
          .usage = "[QUEUE]",
          .max_operands = 1,
          .summary = "List the queues, with their use and limits",
          .description = R"(
Lists all queues, or one and those below it. A resource's column shows what is in use and, after a
slash, the queue's maximum. -o wide adds what is reserved, pending and guaranteed.)",
          .examples = R"(
# Who has the GPUs?
kubectl berth queues --resource nvidia.com/gpu

kubectl berth queues root.ml -o wide)",
          .flags = {kResourceFlag},
          .run = Run};
}

}  // namespace berth::cli
