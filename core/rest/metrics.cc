#include "core/rest/metrics.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "berth/v1/model.pb.h"
#include "common/metrics_page.h"
#include "core/journal/recorder.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

using MetricLabels = MetricsPage::Labels;
using Stages = std::map<Stage, uint64_t>;

struct QueueCopy {
  bool is_leaf = false;
  QueueCounters counters;
  std::map<std::string, ResourceMap> amounts;  // By state.
  Stages applications;
};

MetricLabels With(MetricLabels labels, const char* key, absl::string_view value) {
  labels.emplace_back(key, value);
  return labels;
}

std::map<std::string, QueueCopy> CopyQueues(PartitionReader& reader, Stages& all_applications) {
  std::map<std::string, QueueCopy> queues;
  reader.VisitAll(&State::queues, kRowsToCopy, [&](const State& state, QueueId id) {
    const Queue& queue = state.queues[id];
    const Quota& quota = state.quotas[queue.quota];
    QueueCopy& copy = queues[queue.name] = {queue.is_leaf, queue.counters};
    copy.amounts = {{"guaranteed", ToResourceMap(state, queue.guaranteed)},
                    {"max", id == state.root ? ToResourceMap(state, state.capacity) : ToResourceMap(state, quota.max)},
                    {"allocated", ToResourceMap(state, quota.load.used)},
                    {"pending", ToResourceMap(state, queue.pending)},
                    {"preempting", ToResourceMap(state, quota.load.leaving)}};
    if (quota.max_applications > 0) copy.amounts["maxRunningApps"]["apps"] = quota.max_applications;
  });
  reader.VisitAll(&State::applications, kRowsToCount, [&](const State& state, ApplicationId id) {
    const Application& application = state.applications[id];
    if (!application.queue) return;
    ++all_applications[application.life.stage];
    const auto queue = queues.find(state.queues[application.queue].name);
    if (queue != queues.end()) ++queue->second.applications[application.life.stage];
  });
  reader.VisitFinished(kRowsToCount, [&](const FinishedApplication& finished) {
    ++all_applications[finished.life.stage];
    if (const auto queue = queues.find(finished.queue); queue != queues.end())
      ++queue->second.applications[finished.life.stage];
  });
  return queues;
}

void AddStages(MetricsPage& page, const char* name, const MetricLabels& labels, std::initializer_list<Stage> stages,
               Stages counts) {
  for (const Stage stage : stages) {
    page.Gauge(name, "Applications by state.", With(labels, "state", absl::AsciiStrToLower(NameOf(stage))),
               static_cast<double>(counts[stage]));
  }
}

void AddQueue(MetricsPage& page, const std::string& path, const QueueCopy& queue, const MetricLabels& labels) {
  for (const auto& [state, amounts] : queue.amounts) {
    for (const auto& [resource, value] : amounts) {
      page.Gauge("yunikorn_queue_resource", "A queue's amounts: bytes, millicores or units.",
                 With(With(labels, "state", state), "resource", resource), static_cast<double>(value));
    }
  }
  if (!queue.is_leaf) return;
  const QueueCounters& counters = queue.counters;
  AddStages(page, "yunikorn_queue_app", labels,
            {Stage::kNew, Stage::kAccepted, Stage::kRunning, Stage::kCompleting, Stage::kCompleted, Stage::kFailing,
             Stage::kFailed},
            queue.applications);
  page.Counter("yunikorn_queue_app_total", "Applications that have ended.", With(labels, "state", "completed"),
               counters.completed_applications);
  for (const auto& [state, count] : {std::pair("allocated", counters.placements), {"released", counters.releases}}) {
    page.Counter(absl::StrCat("yunikorn_", path, "_queue_container"), "Pods placed and released.",
                 With(labels, "state", state), count);
  }
  page.Durations("berth_queue_wait_seconds", "From a pod's creation to its placement.", labels, counters.wait);
}

void AddCounters(MetricsPage& page, const PartitionCounters& counters, const MetricLabels& labels) {
  for (const auto& [state, count] : {std::pair("allocated", counters.placements),
                                     {"error", counters.failed_placements},
                                     {"released", counters.releases}}) {
    page.Counter("yunikorn_scheduler_container_allocation_attempt_total", "Placements made, failed and released.",
                 With(labels, "state", state), count);
  }
  for (const auto& [result, count] : {std::pair("new", counters.submitted_applications),
                                      {"accepted", counters.accepted_applications},
                                      {"rejected", counters.rejected_applications}}) {
    page.Counter("yunikorn_scheduler_application_submission_total", "Applications submitted.",
                 With(labels, "result", result), count);
  }
  page.Counter("berth_placements_total", "Pods given a node.", labels, counters.placements);
  page.Counter("berth_victims_total", "Pods chosen for preemption.", labels, counters.victims);
  page.Counter("berth_solves_total", "Searches for the plan of an application group.", labels, counters.solves);
  for (const auto& [state, count] : {std::pair("started", counters.started_migrations),
                                     {"done", counters.done_migrations},
                                     {"undone", counters.undone_migrations}}) {
    page.Counter("berth_migrations_total", "Migrations begun and ended.", With(labels, "state", state), count);
  }
  for (const auto& [rule, count] : counters.refusals) {
    page.Counter("berth_refusals_total", "Pods told of a new cause for waiting, by its rules.",
                 With(labels, "rule", v1::Refusal::Rule_Name(static_cast<v1::Refusal::Rule>(rule))), count);
  }
}

void AddCluster(MetricsPage& page, PartitionReader& reader, const MetricLabels& labels) {
  Stages applications;
  for (const auto& [path, queue] : CopyQueues(reader, applications))
    AddQueue(page, path, queue, With(labels, "queue", path));
  AddStages(page, "yunikorn_scheduler_application_total", labels,
            {Stage::kRunning, Stage::kCompleting, Stage::kCompleted, Stage::kFailing, Stage::kFailed}, applications);

  std::map<std::string, double> nodes = {{"active", 0}, {"draining", 0}};
  reader.VisitAll(&State::nodes, kRowsToCount, [&](const State& state, NodeId id) {
    if (state.nodes[id].declared) ++nodes[state.nodes[id].spec.cordoned ? "draining" : "active"];
  });
  for (const auto& [state, count] : nodes)
    page.Gauge("yunikorn_scheduler_node", "Nodes by state.", With(labels, "state", state), count);
}

void AddPartition(MetricsPage& page, PartitionReader& reader) {
  const MetricLabels labels = {{"partition", reader.name()}};
  PartitionCounters counters;
  bool is_stale = false;
  reader.Read([&](const State& state) {
    counters = state.counters;
    is_stale = reader.hosted().peer == nullptr && reader.hosted().partition.session().epoch != 0;
  });
  // Or a former leader's core would go on reporting the cluster as it last saw it.
  if (!is_stale) AddCluster(page, reader, labels);
  AddCounters(page, counters, labels);
}

void AddHistory(MetricsPage& page, const events::Service::Status& status) {
  page.Counter("berth_events_recorded_total", "Records added to the history.", {}, status.end);
  page.Counter("berth_events_dropped_total", "Records that came too fast to be added.", {}, status.dropped);
  page.Counter("berth_event_readers_cut_off_total", "Streams ended for falling behind.", {}, status.readers_cut_off);
  page.Gauge("berth_events_held", "Records in the history.", {}, static_cast<double>(status.end - status.begin));
  page.Gauge("berth_events_held_bytes", "What they take.", {}, static_cast<double>(status.bytes));
  page.Gauge("berth_event_streams", "Streams that are open.", {}, static_cast<double>(status.streams));
}

void AddJournal(MetricsPage& page, const Host& host) {
  const journal::Recorder* journal = host.journal();
  if (journal == nullptr) return;
  page.Gauge("berth_journal_recording", "1 until a failure stops the recording.", {}, journal->recording() ? 1 : 0);
  page.Gauge("berth_journal_bytes", "What the journal's files take.", {}, static_cast<double>(journal->bytes()));
}

}  // namespace

HttpResponse GetMetrics(const Call& call) {
  MetricsPage page;
  for (PartitionReader& reader : PartitionReader::All(call.host)) AddPartition(page, reader);
  AddHistory(page, call.events.Look());
  (void)call.host.Read([&](const Host& host) { AddJournal(page, host); });
  return page.Response();
}

}  // namespace berth
