#include "k8shim/swm/status.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/client/api_time.h"

namespace berth::k8shim::swm {
namespace {

constexpr size_t kMaxConditions = 32;

struct Finding {
  const char* type;
  std::string entity;
  std::string reason;
  bool holds = true;
};

std::optional<Trouble> TroubleOf(const Scene& scene, const Workload& workload) {
  if (scene.infeasible() && scene.plan->refused_workload == workload.blueprint().workload) {
    return Trouble{"PodUnschedulable", DescribeInfeasibility(scene)};
  }
  const OwnedPod* pod = workload.active;
  if (workload.trouble || pod == nullptr || pod->trouble.empty()) return workload.trouble;
  return Trouble{"PodUnschedulable", pod->trouble};
}

std::optional<Trouble> TroubleOf(const Scene& scene, const Channel& channel) {
  if (scene.infeasible() && scene.plan->refused_flow == channel.name) {
    return Trouble{"ChannelQoS", DescribeInfeasibility(scene)};
  }
  if (channel.trouble || !scene.solved() || channel.plan.served || !channel.source->runs() || !channel.target->runs()) {
    return channel.trouble;
  }
  return Trouble{"ChannelQoS", absl::StrCat("Channel ", channel.name, " has no route from ", channel.source->node(),
                                            " to ", channel.target->node(), " with its bandwidth and delay.")};
}

// Those with a known cause come first.
std::vector<Finding> FindTroubles(const Scene& scene, const Member& member) {
  std::vector<Finding> findings;
  for (const Workload& workload : scene.workloads) {
    if (workload.member != &member) continue;
    if (const auto it = TroubleOf(scene, workload)) findings.push_back({it->type, workload.pod_name(), it->text});
  }
  for (const Channel& channel : scene.channels) {
    if (channel.source->member != &member) continue;
    if (const auto it = TroubleOf(scene, channel)) findings.push_back({it->type, channel.name, it->text});
  }
  for (const Workload& workload : scene.workloads) {
    if (workload.member != &member || workload.done() || TroubleOf(scene, workload)) continue;
    if (workload.runs() && workload.active->revision == workload.blueprint().revision) continue;
    const char* state = workload.runs()   ? " still has an earlier template."
                        : workload.moving ? " is being moved."
                                          : " does not run yet.";
    findings.push_back({"NotRunning", workload.pod_name(), absl::StrCat("Pod ", workload.pod_name(), state)});
  }
  return findings;
}

// What keeps the whole group from being placed.
std::optional<Finding> FindSharedFault(const Scene& scene) {
  if (!scene.rejection.empty()) {
    return Finding{"Ok", scene.name, absl::StrCat("The core does not accept it: ", scene.rejection), false};
  }
  if (!scene.infeasible()) return std::nullopt;
  Finding fault{"Ok", scene.plan->refused_flow.empty() ? scene.name : scene.plan->refused_flow,
                DescribeInfeasibility(scene), false};
  for (const Workload& workload : scene.workloads) {
    if (scene.plan->refused_flow.empty() && workload.blueprint().workload == scene.plan->refused_workload) {
      fault.entity = workload.pod_name();
    }
  }
  return fault;
}

// The condition Ok, which gives the most telling reason.
Finding Summarise(const Scene& scene, const Member& member, const std::vector<Finding>& troubles) {
  const auto fault = [](const std::string& entity, std::string reason) {
    return Finding{"Ok", entity, std::move(reason), false};
  };
  if (member.problem) return fault(member.problem->entity, member.problem->text);
  if (member.specs->accepted == nullptr) return fault(scene.name, scene.wait);
  if (std::optional<Finding> shared = FindSharedFault(scene)) return *std::move(shared);
  for (const Workload& workload : scene.workloads) {
    if (workload.member == &member && !workload.live_objection.empty()) {
      return fault(workload.pod_name(),
                   absl::StrCat("Workload ", workload.spec->basename,
                                " stays where it is. It cannot be moved live, since ", workload.live_objection, "."));
    }
  }
  if (troubles.empty()) return {"Ok", member.application->name, "Every pod and channel is as the spec says."};
  return fault(troubles.front().entity, troubles.front().reason);
}

const char* PhaseOf(const Scene& scene, const Member& member) {
  if (member.specs->accepted == nullptr) return "Waiting";
  bool missing = false;
  bool running = true;
  for (const Workload& workload : scene.workloads) {
    if (workload.member != &member || workload.done()) continue;
    const auto failed = [](const OwnedPod* pod) { return pod->phase == OwnedPod::Phase::kFailed && !pod->deleting; };
    if (workload.active == nullptr && std::ranges::any_of(workload.pods, failed)) return "Failing";
    missing |= workload.active == nullptr;
    running &= workload.runs();
  }
  for (const Channel& channel : scene.channels) {
    running &= channel.source->member != &member || channel.done() || channel.usable;
  }
  return running ? "Running" : missing && !scene.infeasible() ? "Scheduling" : "Pending";
}

// A condition that the object has already keeps its time.
void WriteConditions(const std::vector<Finding>& findings, Json stored, absl::Time now, JsonWriter& json) {
  json.Key("conditions").BeginArray();
  for (const Finding& finding : findings) {
    std::string time = ApiTime(now);
    for (const Json it : stored["conditions"].Items()) {
      if (it["type"].Text() == finding.type && it["entity"].Text() == finding.entity &&
          it["reason"].Text() == finding.reason) {
        time = it["lastUpdateTime"].String();
      }
    }
    json.BeginObject().Key("entity").String(finding.entity).Key("lastUpdateTime").String(time);
    json.Key("reason").String(finding.reason).Key("status").String(finding.holds ? "True" : "False");
    json.Key("type").String(finding.type).EndObject();
  }
  json.EndArray();
}

// Returns its condition Ok.
Finding ShowApplication(const Scene& scene, const Member& member, Orders& orders) {
  std::vector<Finding> findings = FindTroubles(scene, member);
  findings.insert(findings.begin(), Summarise(scene, member, findings));
  if (findings.size() > kMaxConditions) findings.resize(kMaxConditions);
  const JsonDocument stored(member.application->status);
  JsonWriter json;
  WriteConditions(findings, stored.root(), scene.now, json.BeginObject());
  json.Key("phase").String(PhaseOf(scene, member));
  const bool premature = scene.awaits_first_plan() && member.specs->accepted != nullptr && member.has_pods;
  // Whoever waits for Ok expects to find the Channels.
  const bool early = findings.front().holds && std::ranges::any_of(scene.channels, &Channel::being_written);
  if (!premature && !early && !member.on_trial) {
    orders.AlignStatus(kApplicationKind, *member.application, json.EndObject().Take());
  }
  return findings.front();
}

void ShowGroup(const Scene& scene, const Finding& summary, int64_t attempts, Orders& orders) {
  const Progress progress = ProgressOf(scene);
  const char* phase = progress == Progress::kAtRest    ? "Waiting"
                      : progress == Progress::kPlacing ? "Placing"
                                                       : "Scheduling";
  const JsonDocument document(scene.group->status);
  const Json stored = document.root();
  const bool same = stored["phase"].Text() == phase && stored["solverAttemptCount"].Int() == attempts;
  JsonWriter json;
  WriteConditions({summary}, stored, scene.now, json.BeginObject());
  json.Key("lastUpdateTime").String(same ? stored["lastUpdateTime"].String() : ApiTime(scene.now));
  json.Key("phase").String(phase).Key("solverAttemptCount").Int(attempts);
  orders.AlignStatus(kGroupKind, *scene.group, json.EndObject().Take());
}

}  // namespace

Progress ProgressOf(const Scene& scene) {
  if (!scene.has_work()) return Progress::kAtRest;
  if (!scene.solved() || scene.infeasible()) return Progress::kPlacing;
  const auto is_settled = [](const Workload& it) { return it.done() || (it.runs() && !it.moving); };
  return scene.plan->state == Plan::State::kApplied && std::ranges::all_of(scene.workloads, is_settled)
             ? Progress::kAtRest
             : Progress::kScheduling;
}

std::string DescribeInfeasibility(const Scene& scene) {
  return scene.plan->message.empty() ? "No placement has been found." : scene.plan->message;
}

void ShowStatuses(const Scene& scene, int64_t attempts, const std::string& plan_problem, Orders& orders) {
  Finding summary{"Ok", scene.name, "Every Application is as its spec says."};
  if (!plan_problem.empty()) summary = {"Ok", scene.name, plan_problem, false};
  for (const Member& member : scene.members) {
    const Finding own = ShowApplication(scene, member, orders);
    if (summary.holds && !own.holds) summary = own;
  }
  if (summary.holds && scene.members.empty()) summary = {"Ok", scene.name, scene.wait, false};
  if (scene.group != nullptr && !(scene.awaits_first_plan() && std::ranges::any_of(scene.members, &Member::has_pods))) {
    ShowGroup(scene, summary, attempts, orders);
  }
}

}  // namespace berth::k8shim::swm
