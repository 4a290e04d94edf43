#include <algorithm>
#include <cmath>

#include "core/rest/partition_reader.h"
#include "core/views/names.h"
#include "core/views/writing.h"

namespace berth::views {
namespace {

constexpr absl::string_view kStates[] = {"Schedulable", "Cordoned"};

bool HasLabel(const NodeRow& node, absl::string_view wanted) {
  const size_t equals = wanted.find('=');
  const std::optional<absl::string_view> value = node.labels.Find(wanted.substr(0, equals));
  return value && (equals == absl::string_view::npos || *value == wanted.substr(equals + 1));
}

// By name.
std::vector<uint32_t> FilterNodes(const Call& call) {
  const Survey& survey = call.survey();
  const std::string search = call.parameters.Text("search");
  const std::string label = call.parameters.Text("label");
  const std::string has = call.parameters.Text("has");
  const ResourceId had = survey.FindResource(has);
  const uint32_t states = call.parameters.Choices("state", kStates);
  std::vector<uint32_t> rows = survey.nodes_by_name;
  std::erase_if(rows, [&](uint32_t row) {
    const NodeRow& node = survey.nodes[row];
    return !IsChosen(states, node.cordoned) || !Mentions(node.name, search) ||
           (!has.empty() && node.capacity[had] == 0) || (!label.empty() && !HasLabel(node, label));
  });
  return rows;
}

// Negative without the resource.
double LoadOf(const NodeRow& node, ResourceId resource) {
  return node.capacity[resource] == 0 ? -1 : Ratio(node.Taken(resource), node.capacity[resource]);
}

void Write(JsonWriter& json, const Survey& survey, const NodeRow& node) {
  json.Key("name").String(node.name).Key("state").String(kStates[node.cordoned ? 1 : 0]).Key("pods").Int(node.pods);
  Totals free;
  node.AddFreeTo(free);
  WriteAmounts(json, "capacity", survey, node.capacity);
  WriteAmounts(json, "used", survey, node.use.used);
  WriteAmounts(json, "reserved", survey, node.use.reserved);
  WriteAmounts(json, "foreign", survey, node.foreign);
  WriteAmounts(json, "static", survey, node.statics);
  WriteAmounts(json, "free", survey, free);
}

}  // namespace

absl::Status WriteNodes(const Call& call) {
  const Survey& survey = call.survey();
  const size_t sort = call.parameters.Choice("sort", {"name", "load", "free", "capacity", "pods"}).value_or(0);
  const ResourceId resource = ReadResource(call);
  std::vector<Ranked> rows;
  for (const uint32_t row : FilterNodes(call)) {
    const NodeRow& node = survey.nodes[row];
    const double keys[] = {0, LoadOf(node, resource), Ratio(node.Free(resource), 1), Ratio(node.capacity[resource], 1),
                           static_cast<double>(node.pods)};
    rows.push_back({keys[sort], node.name, row});
  }
  WriteItems(call.json, ChoosePage(call, std::move(rows), ReadOrder(call.parameters, sort == 0)),
             [&](uint32_t row) { Write(call.json, survey, survey.nodes[row]); });
  return absl::OkStatus();
}

absl::Status WriteNodeMap(const Call& call) {
  constexpr double kMostLoad = 1e6;
  const Survey& survey = call.survey();
  const ResourceId resource = ReadResource(call);
  const std::vector<uint32_t> rows = FilterNodes(call);
  JsonWriter& json = call.json.Key("names").BeginArray();
  for (const uint32_t row : rows) json.String(survey.nodes[row].name);
  json.EndArray().Key("loads").BeginArray();
  for (const uint32_t row : rows) {
    const double load = std::min(LoadOf(survey.nodes[row], resource), kMostLoad);
    load < 0 ? json.Null() : json.Int(std::llround(load * 100));
  }
  json.EndArray().Key("cordoned").BeginArray();
  for (uint32_t at = 0; at < rows.size(); ++at) {
    if (survey.nodes[rows[at]].cordoned) json.Int(at);
  }
  json.EndArray();
  return absl::OkStatus();
}

absl::Status WriteNode(const Call& call) {
  constexpr absl::string_view kEffects[] = {"NoSchedule", "NoExecute", "PreferNoSchedule"};
  const Survey& survey = call.survey();
  const std::string name = call.parameters.Required("name");
  const auto row = std::ranges::find(survey.nodes_by_name, name, [&](uint32_t at) { return survey.nodes[at].name; });
  if (row == survey.nodes_by_name.end()) return absl::NotFoundError("There is no node " + name);
  JsonWriter& json = call.json;
  Write(json, survey, survey.nodes[*row]);
  json.Key("labels").BeginObject();
  for (const auto& [key, value] : survey.nodes[*row].labels) json.Key(key).String(value);
  std::vector<Taint> taints;
  call.reader.Read([&](const State& state) {
    if (const NodeId id = state.nodes.Find(name)) taints = state.nodes[id].spec.taints;
  });
  json.EndObject().Key("taints").BeginArray();
  for (const Taint& taint : taints) {
    WriteText(json.BeginObject().Key("key").String(taint.key), "value", taint.value);
    json.Key("effect").String(kEffects[static_cast<size_t>(taint.effect)]).EndObject();
  }
  json.EndArray();
  return absl::OkStatus();
}

}  // namespace berth::views
