#include "k8shim/gangs/pod_group_reporter.h"

#include <algorithm>
#include <functional>

namespace berth::k8shim {
namespace {

constexpr absl::Duration kGatherFor = absl::Seconds(1);

// A PodGroup's pods, counted.
struct Census {
  const Gang* gang = nullptr;  // Null without live pods.
  int64_t min = 0;
  int64_t running = 0;
  FinishedPods::Outcome finished;

  [[nodiscard]] bool over() const {
    return gang != nullptr ? gang->driver_ended && finished.succeeded_drivers + finished.failed_drivers > 0
                           : finished.succeeded + finished.failed > 0;
  }
  [[nodiscard]] bool succeeded() const {
    return finished.succeeded_drivers > 0 || (finished.failed_drivers == 0 && finished.succeeded >= min);
  }
  // Those that need no replacement.
  [[nodiscard]] int64_t done() const {
    int64_t done = 0;
    for (const auto& [name, group] : gang->groups) done += group.finished;
    return done;
  }
};

const char* SchedulerPluginsPhase(const Census& census) {
  if (census.over()) return census.succeeded() ? "Finished" : "Failed";
  if (census.gang == nullptr) return "Pending";
  if (census.running > 0 && census.running + census.done() >= census.min) return "Running";
  const bool complete = std::ssize(census.gang->members) + census.done() >= census.min;
  return complete && census.gang->spec != nullptr ? "Scheduling" : "Pending";
}

// Returns the condition's message.
std::string DescribeForVolcano(const Census& census, PodGroupStatus& status) {
  status.phase = census.over() && census.succeeded() ? "Completed" : "Inqueue";
  const Gang* gang = census.gang;
  if (gang == nullptr || census.over()) return "";
  if (gang->under_way() && static_cast<int64_t>(gang->bound) + census.done() >= census.min) {
    status.phase = "Running";
    status.condition = "Scheduled";
    status.reason = "MinimumBound";
    return "The required pods have nodes.";
  }
  if (gang->under_way()) status.phase = "Unknown";
  const std::shared_ptr<const Condition>& held = gang->obstacle != nullptr ? gang->obstacle : gang->rejection;
  if (held == nullptr && (gang->status.state != GangStatus::State::kWaiting || gang->status.message.empty())) return "";
  status.condition = "Unschedulable";
  status.reason = held != nullptr ? held->reason : gang->status.needs_nodes ? "NotEnoughResources" : kReasonWaiting;
  return held != nullptr ? held->message : gang->status.message;
}

bool IsFinal(const std::string& phase) { return phase == "Finished" || phase == "Failed" || phase == "Completed"; }

}  // namespace

PodGroupReporter::PodGroupReporter(PodGroupKind kind, const PodGroupDialect& groups, const Gangs& gangs,
                                   FinishedPods& finished, Lane& lane, Timers& timers)
    : kind_(kind),
      groups_(groups),
      gangs_(gangs),
      finished_(finished),
      timers_(timers),
      writer_(lane, timers, "write the status of a PodGroup", std::bind_front(&PodGroupReporter::Compose, this)) {}

void PodGroupReporter::Review(const std::string& id) {
  if (groups_.Find(id) == nullptr) {
    ours_.erase(id);
    return;
  }
  finished_.Start();
  if (gangs_.Find(id) != nullptr) ours_.insert(id);
  writer_.Touch(id, kGatherFor);
}

std::optional<KeyedWriter::Write> PodGroupReporter::Compose(const std::string& id) {
  const PodGroup* group = groups_.Find(id);
  if (group == nullptr) return std::nullopt;
  if (!finished_.listed()) {
    timers_.After(absl::ZeroDuration(), [this, id] { Review(id); });
    return std::nullopt;
  }
  Census census{.gang = gangs_.Find(id), .min = group->min_members, .finished = finished_.OutcomeOf(id)};
  if (census.gang != nullptr) {
    census.running = std::ranges::count_if(census.gang->members, &Pod::running);
  } else if (const std::string& phase = group->status.phase; IsFinal(phase) && group->status.running == 0) {
    // Deleting a job's pods afterwards does not change how it ended.
    if (census.finished.succeeded <= group->status.succeeded && census.finished.failed <= group->status.failed)
      return std::nullopt;
  } else if (!census.over() && !ours_.contains(id)) {
    // Volcano's controllers create a job's pods only once its group has left Pending.
    if (kind_ != PodGroupKind::kVolcano || (!phase.empty() && phase != "Pending")) return std::nullopt;
  }

  PodGroupStatus status{
      .running = census.running, .succeeded = census.finished.succeeded, .failed = census.finished.failed};
  std::string message;
  if (kind_ == PodGroupKind::kVolcano) {
    message = DescribeForVolcano(census, status);
  } else {
    status.phase = SchedulerPluginsPhase(census);
  }
  if (status == group->status) return std::nullopt;
  return KeyedWriter::Write{
      StatusRequest(kind_, *group, status, message, timers_.WallTime(), subresource_),
      [this, status, subresource = subresource_](const ApiResult& result) {
        if (result.ok() && (subresource || ReadPodGroupStatus(JsonDocument(result.body).root()["status"]) == status))
          return true;
        // The one way is not found if the CRD lacks the subresource, and the other is ignored if it has it.
        if (kind_ == PodGroupKind::kVolcano && (result.ok() || result.code == http::kNotFound))
          subresource_ = !subresource;
        return false;
      }};
}

}  // namespace berth::k8shim
