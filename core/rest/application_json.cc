#include "core/rest/application_json.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "core/queues/accounts.h"
#include "core/rest/gang_json.h"
#include "core/rest/task_json.h"
#include "core/rest/yunikorn_json.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

// An explanation may look at every node.
constexpr size_t kAsksExplained = 20;
// Go's zero time, in Unix milliseconds.
constexpr int64_t kNeverStarted = -62'135'596'800'000;
constexpr Nanos kMillisecond = kSecond / 1000;

struct ApplicationCopy {
  FinishedApplication facts;  // Its finish time is zero while it lives.
  ResourceMap used;
  ResourceMap pending;
  std::vector<std::string> requests;
  std::vector<std::string> allocations;
  std::vector<std::string> reservations;
  GangsJson gangs;
  int32_t top_priority = std::numeric_limits<int32_t>::min();
};

using Wanted = absl::FunctionRef<bool(const State&, const Application&)>;

std::deque<ApplicationCopy> CopyLive(PartitionReader& reader, const std::vector<ApplicationId>& ids, Wanted wanted,
                                     size_t asks_to_explain) {
  std::deque<ApplicationCopy> copies;
  const Nanos now = absl::GetCurrentTimeNanos();
  const auto on_application = [&](const State& state, ApplicationId id) -> PartitionReader::Tasks {
    const Application& application = state.applications[id];
    if (!application.declared || !wanted(state, application)) return {};
    copies.push_back({{.spec = application.spec,
                       .life = application.life,
                       .queue = application.queue ? state.queues[application.queue].name : "",
                       .refusal = application.refusal}});
    copies.back().gangs = DescribeGangs(state, application.name);
    return state.application_tasks.Of(id);
  };
  const auto on_task = [&](const State& state, TaskId id) {
    const Task& task = state.tasks[id];
    ApplicationCopy& copy = copies.back();
    if (!task.application || state.applications[task.application].name != copy.facts.spec.id) return;
    if (IsProxy(task.role) && !task.node) return;
    AddTo(task.node ? copy.used : copy.pending, state, RequestOf(state, id));
    if (task.node) return copy.allocations.push_back(AllocationJson(state, id));
    Partition::Explanation why;
    if (copy.requests.size() < asks_to_explain) {
      why = reader.hosted().partition.ExplainInFull(id);
      reader.Charge(kRowsToCopy);
    }
    copy.requests.push_back(AskJson(state, id, why.refusals, why.series.count, now));
    copy.top_priority = std::max(copy.top_priority, task.priority);
    if (task.reserved_on) copy.reservations.push_back(task.name);
  };
  reader.VisitWithTasks(&State::applications, ids, kRowsToCopy, on_application, on_task);
  return copies;
}

std::deque<ApplicationCopy> CopyFinished(PartitionReader& reader, Stage stage) {
  std::deque<ApplicationCopy> copies;
  reader.VisitFinished(kRowsToCopy, [&](const FinishedApplication& finished) {
    if ((finished.life.stage == Stage::kFailed ? Stage::kCompleted : finished.life.stage) == stage)
      copies.push_back({finished});
  });
  return copies;
}

void WriteStateLog(JsonWriter& json, absl::Span<const Life::Change> changes) {
  // YuniKorn logs transitions, and so not the state that an application starts in.
  if (!changes.empty() && changes.front().stage == Stage::kNew) changes.remove_prefix(1);
  if (changes.empty()) return;
  json.Key("stateLog").BeginArray();
  for (const Life::Change& change : changes) {
    json.BeginObject().Key("time").Int(change.time).Key("applicationState").String(NameOf(change.stage)).EndObject();
  }
  json.EndArray();
}

void Write(JsonWriter& json, const ApplicationCopy& copy, absl::string_view partition) {
  const ApplicationSpec& spec = copy.facts.spec;
  const Life& life = copy.facts.life;
  json.BeginObject().Key("applicationID").String(YuniKornId(spec.id, spec.scope));
  WriteIfSet(json, "usedResource", copy.used);
  WriteIfSet(json, "maxUsedResource", ToResourceMap(life.most_used));
  WriteIfSet(json, "pendingResource", copy.pending);
  json.Key("partition").String(partition);
  json.Key("queueName").String(copy.facts.queue.empty() ? spec.queue : copy.facts.queue);
  WriteIfSet(json, "submissionTime", spec.create_time);
  WriteIfSet(json, "finishedTime", copy.facts.finish_time);
  WriteRawIfSet(json, "requests", copy.requests);
  WriteRawIfSet(json, "allocations", copy.allocations);
  json.Key("applicationState").String(NameOf(life.stage));
  WriteIfSet(json, "user", spec.user);
  WriteIfSet(json, "groups", GroupsOf(spec));
  if (copy.facts.refusal) json.Key("rejectedMessage").String(DescribeRefusals({*copy.facts.refusal}));
  WriteStateLog(json, life.changes);
  WriteRawIfSet(json, "placeholderData", copy.gangs.groups);
  WriteRawIfSet(json, "gangs", copy.gangs.gangs);
  WriteIfTrue(json, "hasReserved", !copy.reservations.empty());
  WriteIfSet(json, "reservations", copy.reservations);
  WriteIfSet(json, "maxRequestPriority", copy.top_priority);
  WriteIfSet(json, "startTime", life.start_time == 0 ? kNeverStarted : life.start_time / kMillisecond);
  json.Key("resourceHistory").BeginObject().EndObject().EndObject();
}

void WriteAll(JsonWriter& json, const std::deque<ApplicationCopy>& copies, absl::string_view partition) {
  for (const ApplicationCopy& copy : copies) Write(json, copy, partition);
}

bool Matches(const State& state, const Application& application, const ActiveFilter& filter) {
  return application.queue && (filter.queue.empty() || state.queues[application.queue].name == filter.queue) &&
         (filter.stage.empty() || absl::EqualsIgnoreCase(NameOf(application.life.stage), filter.stage));
}

}  // namespace

void WriteActiveApplications(JsonWriter& json, PartitionReader& reader, const ActiveFilter& filter) {
  std::vector<ApplicationId> ids;
  if (filter.queue.empty()) {
    ids = reader.Ids(&State::applications);
  } else {
    reader.Read([&](const State& state) { ids = state.queue_applications.Of(state.queues.Find(filter.queue)); });
  }
  const auto wanted = [&](const State& state, const Application& one) { return Matches(state, one, filter); };
  WriteAll(json, CopyLive(reader, ids, wanted, 0), reader.name());
}

void WriteRejectedApplications(JsonWriter& json, PartitionReader& reader) {
  WriteAll(json, CopyFinished(reader, Stage::kRejected), reader.name());
  const auto wanted = [](const State&, const Application& one) { return one.life.stage == Stage::kRejected; };
  WriteAll(json, CopyLive(reader, reader.Ids(&State::applications), wanted, 0), reader.name());
}

void WriteCompletedApplications(JsonWriter& json, PartitionReader& reader) {
  WriteAll(json, CopyFinished(reader, Stage::kCompleted), reader.name());
}

bool WriteApplication(JsonWriter& json, PartitionReader& reader, const std::string& name, const ActiveFilter& filter) {
  ApplicationId id;
  reader.Read([&](const State& state) { id = state.applications.Find(name); });
  const auto wanted = [&](const State& state, const Application& one) {
    return (one.name == name || YuniKornId(one) == name) && Matches(state, one, filter);
  };
  if (!id) {
    // Several namespaces may use the name. The oldest application answers to it.
    uint64_t oldest = std::numeric_limits<uint64_t>::max();
    reader.VisitAll(&State::applications, kRowsToCount, [&](const State& state, ApplicationId other) {
      const Application& application = state.applications[other];
      if (application.sequence > oldest || !wanted(state, application)) return;
      oldest = application.sequence;
      id = other;
    });
  }
  const std::deque<ApplicationCopy> copies = CopyLive(reader, {id}, wanted, kAsksExplained);
  WriteAll(json, copies, reader.name());
  return !copies.empty();
}

}  // namespace berth
