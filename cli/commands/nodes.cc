#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/commands/commands.h"
#include "cli/commands/tables.h"
#include "common/json_writer.h"

namespace berth::cli {
namespace {

void PrintNodes(const Invocation& call, const std::vector<Json>& nodes) {
  const std::vector<std::string> resources = ChooseResources(call.arguments, nodes, {"capacity"});
  Table table(Headings({"NAME", "STATE", "PODS"}, resources, {"OURS", "RESERVED", "FOREIGN", "STATIC"}), call.format,
              4);
  for (const Json node : nodes) {
    std::vector<std::string> row = {node["name"].String(), node["state"].String(), absl::StrCat(node["pods"].Int())};
    for (const std::string& resource : resources) {
      int64_t taken = 0;
      for (const char* holder : {"used", "foreign", "static"}) {
        if (__builtin_add_overflow(taken, node[holder][resource].Int(), &taken)) taken = INT64_MAX;
      }
      // A reservation may be for room that a victim has yet to leave, so it counts only as far as it makes room unfree.
      const int64_t capacity = node["capacity"][resource].Int();
      taken = std::max(taken, capacity - node["free"][resource].Int());
      row.push_back(Amount(resource, taken) + "/" + Amount(resource, capacity));
    }
    for (const char* holder : {"used", "reserved", "foreign", "static"}) row.push_back(Amounts(node[holder]));
    table.Add(std::move(row));
  }
  table.Print();
}

Exit ShowOne(const Invocation& call, const std::string& name, bool dry_run) {
  const absl::StatusOr<Answer> node = GetView(call.connection, "node", {{"name", name}});
  if (absl::IsNotFound(node.status())) return absl::NotFoundError(absl::StrCat("Berth knows no node \"", name, "\""));
  if (!node.ok()) return node.status();
  const absl::StatusOr<Listing> pods = ListView(call.connection, "pods", {{"node", name}});
  if (!pods.ok()) return pods.status();
  if (IsData(call.format)) {
    JsonWriter json;
    json.BeginObject().Key("node").Raw(node->root().Literal()).Key("pods").Raw(pods->Literal()).EndObject();
    PrintData(Answer(json.Take()).root(), call.format);
    return 0;
  }
  PrintNodes(call, {node->root()});
  if (pods->items.empty()) return 0;
  PrintLine();
  PodTable(pods->items, call.format, dry_run).Print();
  return 0;
}

Exit Run(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  const std::string label = absl::StrReplaceAll(arguments.Text("selector"), {{"==", "="}});
  if (label.find_first_of(",!() ") != std::string::npos)
    return absl::InvalidArgumentError("--selector takes one KEY or KEY=VALUE");
  const absl::StatusOr<Answer> overview = CheckOverview(call.connection);
  if (!overview.ok()) return overview.status();
  if (!arguments.operands().empty()) return ShowOne(call, arguments.operands().front(), (*overview)["dryRun"].Bool());

  const absl::StatusOr<Listing> nodes =
      ListView(call.connection, "nodes",
               {{"label", label}, {"sort", arguments.Text("sort-by")}, {"resource", arguments.Text("resource")}});
  if (!nodes.ok()) return nodes.status();
  if (IsData(call.format)) {
    PrintItems(*nodes, call.format);
  } else if (nodes->items.empty()) {
    PrintNote("No nodes found.");
  } else {
    PrintNodes(call, nodes->items);
  }
  return 0;
}

}  // namespace

Command NodesCommand() {
  return {.name = "nodes",
          .aliases = {"node", "no"},
          .usage = "[NODE]",
          .max_operands = 1,
          .summary = "List the nodes, or what holds room on one",
          .description = R"(
Lists the nodes. A resource's column shows what is taken and, after a slash, what is allocatable.
-o wide tells apart Berth's pods, reservations, foreign pods and static pods.
With a node's name, it also lists everything that holds room there.)",
          .examples = R"(
# The nodes with the most free GPUs first
kubectl berth nodes --resource nvidia.com/gpu --sort-by free

kubectl berth nodes -l topology.kubernetes.io/zone=west
kubectl berth nodes n17)",
          .flags = {kResourceFlag,
                    {"selector", 'l', "KEY[=VALUE]", "Only nodes with this label."},
                    {"sort-by", 0, "KEY", "name, pods, or by cpu or the last --resource: load, free, capacity."}},
          .run = Run};
}

}  // namespace berth::cli
