#include "core/rest/health.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/rest/partition_reader.h"

namespace berth {
namespace {

constexpr size_t kFaultsNamed = 10;

enum Subject : uint8_t {
  kNoConfiguration,
  kLostNodes,
  kNegativeQuotas,
  kNegativeNodes,
  kCapacitySum,
  kNodeSums,
  kReservations,
  kOrphansOnNodes,
  kOrphansInApplications,
  kSubjects,
};

struct Wording {
  absl::string_view name;
  absl::string_view description;
};

constexpr std::array<Wording, kSubjects> kWordings = {{
    {"Scheduling errors", "Every partition has a valid configuration"},
    {"Failed nodes", "No application has an allocation on a node that is gone"},
    {"Negative resources", "No queue, user or group uses a negative amount"},
    {"Negative resources", "No node has a negative amount in use or available"},
    {"Consistency of data", "Each partition's capacity is the sum of its nodes'"},
    {"Consistency of data", "What each node counts as used is the sum of its allocations"},
    {"Reservation check", "Each reservation is for an ask that waits, on a node that lists it"},
    {"Orphan allocation on node check", "Each allocation on a node is listed by its application"},
    {"Orphan allocation on app check", "Each allocation of an application is listed by its node"},
}};

struct Faults {
  size_t count = 0;
  std::vector<std::string> first;
};

using Findings = std::array<Faults, kSubjects>;

bool HasNegative(const Totals& totals) {
  return std::ranges::any_of(totals, [](const Totals::Entry& entry) { return entry.value < 0; });
}

bool HasNegative(const Load& load) {
  return HasNegative(load.used) || HasNegative(load.leaving) || HasNegative(load.reserved);
}

bool IsOverfull(const Node& node) {
  return std::ranges::any_of(node.load.used, [&](const Totals::Entry& used) {
    const Amount* capacity = FindAmount(node.capacity, used.resource);
    return used.value > (capacity == nullptr ? 0 : capacity->value);
  });
}

// Both sides of each comparison are read in one piece, so that changes meanwhile raise no false alarm.
class Examination {
 public:
  Examination(PartitionReader& reader, Findings& findings) : reader_(reader), findings_(findings) {}

  void Run() {
    reader_.Read([&](const State& state) { CheckPartition(state); });
    reader_.VisitAll(&State::quotas, kRowsToCount, [&](const State& state, QuotaId id) {
      const Quota& quota = state.quotas[id];
      if (HasNegative(quota.load)) Note(kNegativeQuotas, state.queues[quota.queue].name);
    });
    reader_.VisitAll(&State::nodes, kRowsToCount, [&](const State& state, NodeId id) { CheckNode(state, id); });
    reader_.VisitAll(&State::tasks, kRowsToCount, [&](const State& state, TaskId id) { CheckTask(state, id); });
  }

 private:
  void Note(Subject subject, absl::string_view what) {
    Faults& faults = findings_[subject];
    if (++faults.count <= kFaultsNamed) faults.first.push_back(absl::StrCat(reader_.name(), ": ", what));
  }

  void CheckPartition(const State& state) {
    if (!state.config) Note(kNoConfiguration, state.config_problem);
    Totals difference = state.capacity;
    for (const NodeId id : state.nodes) {
      if (state.nodes[id].declared) difference.Subtract(state.nodes[id].capacity);
    }
    for (const Totals::Entry& entry : difference) Note(kCapacitySum, state.resources[entry.resource].name);
  }

  void CheckNode(const State& state, NodeId id) {
    const Node& node = state.nodes[id];
    Totals difference = node.load.used;
    bool runs_ours = false;
    for (const TaskId task : state.node_tasks.Of(id)) {
      difference.Subtract(RequestOf(state, task));
      const ApplicationId application = state.tasks[task].application;
      if (application) runs_ours = true;
      if (state.application_tasks.OwnerOf(task) != application) Note(kOrphansOnNodes, state.tasks[task].name);
    }
    reader_.Charge(state.node_tasks.Of(id).size());
    if (!difference.empty()) Note(kNodeSums, node.name);
    if (HasNegative(node.load) || (node.declared && IsOverfull(node))) Note(kNegativeNodes, node.name);
    // A snapshot may list allocations before their nodes.
    if (!node.declared && runs_ours && !reader_.hosted().partition.in_snapshot()) Note(kLostNodes, node.name);
  }

  void CheckTask(const State& state, TaskId id) {
    const Task& task = state.tasks[id];
    if (task.application && state.node_tasks.OwnerOf(id) != task.node) Note(kOrphansInApplications, task.name);
    if (state.node_reservations.OwnerOf(id) != task.reserved_on || (task.reserved_on && task.node)) {
      Note(kReservations, task.name);
    }
  }

  PartitionReader& reader_;
  Findings& findings_;
};

std::string Diagnosis(const Faults& faults) {
  if (faults.count == 0) return "Nothing found";
  return absl::StrCat(faults.count, " found: ", absl::StrJoin(faults.first, "; "),
                      faults.count > kFaultsNamed ? "; ..." : "");
}

}  // namespace

void WriteHealth(JsonWriter& json, HostReader& host) {
  Findings findings;
  for (PartitionReader& reader : PartitionReader::All(host)) Examination(reader, findings).Run();
  json.BeginObject().Key("Healthy").Bool(std::ranges::all_of(findings, [](const Faults& f) { return f.count == 0; }));
  json.Key("HealthChecks").BeginArray();
  for (size_t i = 0; i < kSubjects; ++i) {
    json.BeginObject().Key("Name").String(kWordings[i].name).Key("Succeeded").Bool(findings[i].count == 0);
    json.Key("Description").String(kWordings[i].description);
    json.Key("DiagnosisMessage").String(Diagnosis(findings[i])).EndObject();
  }
  json.EndArray().EndObject();
}

}  // namespace berth
