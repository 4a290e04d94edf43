#include "core/rest/partition_json.h"

#include "core/config/names.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

void WriteNodeOrder(JsonWriter& json, const NodeOrder& order) {
  json.BeginObject().Key("type").String(order.policy == NodeOrder::Policy::kBinPack ? "binpacking" : "fair");
  json.Key("resourceWeights").BeginObject();
  for (const auto& [resource, weight] : order.weights) json.Key(YuniKornName(resource)).Double(weight);
  json.EndObject().EndObject();
}

void WriteFilter(JsonWriter& json, const PlacementRule& rule) {
  const auto is_empty = [](const NameFilter& filter) { return filter.names.empty() && filter.expression.empty(); };
  if (!rule.deny && is_empty(rule.users) && is_empty(rule.groups)) return;
  json.Key("filter").BeginObject().Key("type").String(rule.deny ? "deny" : "allow");
  WriteIfSet(json, "userList", rule.users.names);
  WriteIfSet(json, "groupList", rule.groups.names);
  WriteIfSet(json, "userExp", rule.users.expression);
  WriteIfSet(json, "groupExp", rule.groups.expression);
  json.EndObject();
}

absl::string_view NameOf(PlacementRule::Kind kind) {
  constexpr absl::string_view kNames[] = {"provided", "user", "tag", "fixed"};
  return kNames[static_cast<size_t>(kind)];
}

void WriteRule(JsonWriter& json, const PlacementRule& rule) {
  TextMap parameters = {{"create", rule.create ? "true" : "false"}};
  if (rule.kind == PlacementRule::Kind::kTag) parameters["tagName"] = rule.value;
  if (rule.kind == PlacementRule::Kind::kFixed) {
    parameters["queue"] = rule.value;
    parameters["qualified"] = IsAbsolutePath(rule.value) ? "true" : "false";
  }
  json.BeginObject().Key("name").String(NameOf(rule.kind));
  WriteIfSet(json, "parameters", parameters);
  WriteFilter(json, rule);
  if (rule.parent) WriteRule(json.Key("parentRule"), *rule.parent);
  json.EndObject();
}

}  // namespace

WorkCount CountWork(PartitionReader& reader) {
  WorkCount work;
  reader.VisitAll(&State::applications, kRowsToCount, [&](const State& state, ApplicationId id) {
    const Application& application = state.applications[id];
    work.allocations += application.allocations;
    if (application.declared && application.life.stage != Stage::kCompleted) {
      ++work.applications[application.life.stage];
    }
  });
  return work;
}

std::string ClusterId(PartitionReader& reader) {
  std::string id = "mycluster";
  reader.Read([&](const State&) {
    const TextMap& settings = reader.hosted().sources.settings();
    if (const auto setting = settings.find("service.clusterId"); setting != settings.end()) id = setting->second;
  });
  return id;
}

void WriteCluster(JsonWriter& json, PartitionReader& reader) {
  json.BeginObject();
  reader.Read([&](const State&) { WriteIfSet(json, "startTime", reader.hosted().create_time); });
  json.Key("partition").String(reader.name()).Key("clusterName").String("kubernetes").EndObject();
}

void WritePartition(JsonWriter& json, PartitionReader& reader) {
  WorkCount work = CountWork(reader);
  reader.VisitFinished(kRowsToCount, [&](const FinishedApplication& one) { ++work.applications[one.life.stage]; });
  json.BeginObject().Key("clusterId").String(ClusterId(reader)).Key("name").String(reader.name());
  reader.Read([&](const State& state) {
    const ResourceMap capacity = ToResourceMap(state, state.capacity);
    const ResourceMap used = ToResourceMap(state, LoadOf(state, state.root).used);
    json.Key("capacity").BeginObject();
    WriteIfSet(json, "capacity", capacity);
    WriteIfSet(json, "usedCapacity", used);
    WriteIfSet(json, "utilization", Percentages(used, capacity));
    WriteNodeOrder(json.EndObject().Key("nodeSortingPolicy"), reader.hosted().partition.node_order());
    json.Key("preemptionEnabled").Bool(state.config && state.config->preemption_enabled);
    json.Key("quotaPreemptionEnabled").Bool(state.config && state.config->quota_preemption_enabled);
    WriteIfSet(json, "totalNodes", state.declared_nodes);
    json.Key("state").String(state.config ? "Active" : "Stopped");
    WriteIfSet(json, "lastStateTransitionTime", reader.hosted().create_time);
  });
  int64_t total = 0;
  json.Key("applications").BeginObject();
  for (const auto& [stage, count] : work.applications) {
    json.Key(NameOf(stage)).Int(count);
    total += count;
  }
  json.Key("total").Int(total).EndObject();
  WriteIfSet(json, "totalContainers", work.allocations);
  json.EndObject();
}

void WritePlacementRules(JsonWriter& json, PartitionReader& reader) {
  std::shared_ptr<const PartitionConfig> config;
  reader.Read([&](const State& state) { config = state.config; });
  json.BeginArray();
  if (config) {
    for (const PlacementRule& rule : config->rules) WriteRule(json, rule);
  }
  json.BeginObject().Key("name").String("recovery");
  json.Key("parameters").BeginObject().Key("queue").String(kRecoveryQueue).EndObject().EndObject().EndArray();
}

}  // namespace berth
