#include "k8shim/spark/statistics.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "k8shim/spark/job.h"
#include "k8shim/spark/members.h"

namespace berth::k8shim::spark {
namespace {

std::string Name(absl::string_view name) { return absl::StrCat("foundry_spark_scheduler_", name); }

const char* RoleOf(const Pod& pod) { return IsSparkDriver(pod) ? kDriver : kExecutor; }

// Creation times come from another clock, in whole seconds.
double Seconds(absl::Duration duration) { return absl::ToDoubleSeconds(std::max(duration, absl::ZeroDuration())); }

const char* OutcomeOf(const Pod& pod, const Gang& gang, const Condition& why) {
  if (gang.spec == nullptr || why.reason == kReasonRejected) return "failure-internal";
  if (gang.status.behind_older_gang) return "failure-earlier-driver";
  if (why.reason == kReasonUnschedulable || gang.status.needs_nodes) return "failure-fit";
  // Either count may lag.
  const size_t executors = std::max<size_t>(StatusOf(gang, kExecutor).placed, gang.bound > 0 ? gang.bound - 1 : 0);
  return !IsSparkDriver(pod) && executors >= gang.spec->groups.back().max ? "failure-unbound" : "failure-other";
}

}  // namespace

std::vector<std::pair<std::string, absl::Duration>> SplitWaste(absl::Time created, const Demand* demand,
                                                               const Failure& last_failure, absl::Time scheduled) {
  if (demand == nullptr) return {{"total-time-no-demand", scheduled - created}};
  std::vector<std::pair<std::string, absl::Duration>> waste = {
      {"before-demand-creation", absl::FromUnixNanos(demand->metadata.create_time) - created}};
  if (demand->fulfilled_time == 0) return waste;
  const absl::Time fulfilled = absl::FromUnixNanos(demand->fulfilled_time);
  waste.emplace_back("after-demand-fulfilled", scheduled - fulfilled);
  if (last_failure.time <= fulfilled) {
    waste.emplace_back("after-demand-fulfilled-no-failures", scheduled - fulfilled);
  } else {
    waste.emplace_back("after-demand-fulfilled-" + last_failure.outcome, last_failure.time - fulfilled);
    waste.emplace_back("after-demand-fulfilled-since-last-failure", scheduled - last_failure.time);
  }
  return waste;
}

void Statistics::OnRefused(const Pod& pod, const Condition& why) {
  // The gang's status comes later in the same message.
  context_.timers.After(absl::ZeroDuration(), [this, uid = pod.uid, why] {
    const PodPtr refused = context_.cache.FindPod(uid);
    const Gang* gang = refused == nullptr || refused->bound() ? nullptr : context_.gangs.GangOf(*refused);
    if (!IsJob(gang)) return;
    const char* outcome = OutcomeOf(*refused, *gang, why);
    last_failures_[uid] = {context_.timers.WallTime(), outcome};
    ++outcomes_[{RoleOf(*refused), outcome, GroupLabel(gang)}];
  });
}

void Statistics::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  if (before == nullptr || before->bound() || (after != nullptr && !after->bound())) return;
  if (after != nullptr) OnScheduled(*after);
  last_failures_.erase(before->uid);
}

void Statistics::OnScheduled(const Pod& pod) {
  const Gang* gang = context_.gangs.GangOf(pod);
  if (!IsJob(gang)) return;
  const std::string group = GroupLabel(gang);
  const absl::Time created = absl::FromUnixNanos(pod.create_time);
  const absl::Time now = context_.timers.WallTime();
  ++outcomes_[{RoleOf(pod), "success", group}];
  waits_[{RoleOf(pod), group}].Observe(Seconds(now - created));
  for (const auto& [type, time] : SplitWaste(created, demands_.Of(pod), last_failures_[pod.uid], now)) {
    waste_[type].Observe(Seconds(time));
    waste_by_group_[{type, group}].Observe(Seconds(time));
  }
}

std::string Statistics::GroupLabel(const Gang* gang) {
  const PodPtr driver = DriverOf(gang);
  std::string group = driver == nullptr ? "" : InstanceGroupOf(*driver, context_.install);
  if (groups_.size() < kMaxInstanceGroups) groups_.insert(group);
  return groups_.contains(group) ? group : "other";
}

void Statistics::AddTo(MetricsPage& page) const {
  for (const auto& [key, count] : outcomes_) {
    const auto& [role, outcome, group] = key;
    page.Counter(Name("requests_total"), "Spark pods bound, and causes that waiting ones were told.",
                 {{"sparkrole", role}, {"outcome", outcome}, {"instance_group", group}}, count);
  }
  for (const auto& [key, histogram] : waits_) {
    page.Durations(Name("wait_time_seconds"), "From a Spark pod's creation to its binding.",
                   {{"sparkrole", key.first}, {"instance_group", key.second}}, histogram);
  }
  constexpr const char* kWasteHelp = "The parts of a Spark pod's wait in which no autoscaler worked for it.";
  for (const auto& [type, histogram] : waste_) {
    page.Durations(Name("scheduling_waste_seconds"), kWasteHelp, {{"wastetype", type}}, histogram);
  }
  for (const auto& [key, histogram] : waste_by_group_) {
    page.Durations(Name("scheduling_wasteperinstancegroup_seconds"), kWasteHelp,
                   {{"wastetype", key.first}, {"instance_group", key.second}}, histogram);
  }
  AddRoom(page);
}

void Statistics::AddRoom(MetricsPage& page) const {
  double cpu = 0;
  double memory = 0;
  double gpus = 0;
  double growing_jobs = 0;
  double surplus = 0;
  for (const auto& [id, gang] : context_.gangs.all()) {
    if (!IsJob(&gang) || gang.spec == nullptr || gang.status.start_time == 0) continue;
    const GroupSpec& executors = gang.spec->groups.back();
    const GroupStatus status = StatusOf(gang, kExecutor);
    const auto amount = [&](const char* name) { return static_cast<double>(AmountOf(executors.least_request, name)); };
    for (const auto& [node, count] : status.slots) {
      cpu += count * amount("cpu") / 1000;
      memory += count * amount("memory");
      gpus += count * amount(kGpu);
    }
    if (executors.max > executors.min) ++growing_jobs;
    if (status.placed > executors.min) surplus += status.placed - executors.min;
  }
  page.Gauge(Name("reservations_unbound_cpu"), "Cores in executors' unclaimed slots.", {}, cpu);
  page.Gauge(Name("reservations_unbound_memory"), "Bytes in executors' unclaimed slots.", {}, memory);
  page.Gauge(Name("reservations_unbound_nvidiagpu"), "GPUs in executors' unclaimed slots.", {}, gpus);
  page.Gauge(Name("softreservation_count"), "Started jobs that may have more than their minimum.", {}, growing_jobs);
  page.Gauge(Name("softreservation_executorcount"), "Executors beyond their jobs' minimum.", {}, surplus);
}

}  // namespace berth::k8shim::spark
