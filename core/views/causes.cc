#include "core/views/causes.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "berth/v1/model.pb.h"
#include "core/text/refusal_text.h"

namespace berth::views {
namespace {

// Rules are tried in order, so the nodes that the last one refuses have passed all others.
const Refusal& Decisive(const Refusals& refusals) {
  const Refusal* best = &refusals.front();
  for (const Refusal& refusal : refusals) {
    if (refusal.nodes > 0 && best->nodes > 0 && (refusal.rule != best->rule || refusal.nodes > best->nodes))
      best = &refusal;
  }
  for (const Rule rule : {Rule::kNeverFits, Rule::kResourceLimit, Rule::kGangShort}) {
    if (const auto found = std::ranges::find(refusals, rule, &Refusal::rule); found != refusals.end()) return *found;
  }
  return *best;
}

// Of the nodes that would be large enough if they were empty, how many now lack the resource.
uint32_t CountLacking(const Survey& survey, const Resources& request, const Refusal& refusal) {
  const ResourceId resource = survey.FindResource(refusal.subject);
  uint32_t count = 0;
  for (const NodeRow& node : survey.nodes) {
    count +=
        std::ranges::all_of(request, [&](const Amount& need) { return node.capacity[need.resource] >= need.value; }) &&
        node.Free(resource) < refusal.needed;
  }
  return count;
}

// A node is refused for the first resource that it lacks, so nodes without GPUs would often outvote those with them.
Refusal Scarcest(const Survey& survey, const WaitRow& wait, const Refusal& commonest) {
  if (commonest.rule != Rule::kNodeResource || std::ranges::count(wait.refusals, commonest.rule, &Refusal::rule) == 1)
    return commonest;
  const Refusal* best = &commonest;
  uint32_t most = 1;
  for (const Refusal& refusal : wait.refusals) {
    if (refusal.rule != Rule::kNodeResource) continue;
    if (const uint32_t count = CountLacking(survey, survey.requests[survey.pods[wait.oldest].request], refusal);
        count >= most) {
      best = &refusal;
      most = count;
    }
  }
  return *best;
}

std::string HolderOf(const Refusal& refusal) {
  if (refusal.user.empty() && refusal.group.empty()) return "Queue " + refusal.queue;
  return absl::StrCat(refusal.user.empty() ? "Group " + refusal.group : "User " + refusal.user, " in ", refusal.queue);
}

// Pods with the same rule and title have the same cause.
std::string TitleOf(const Refusal& refusal) {
  const std::string& subject = refusal.subject;
  switch (refusal.rule) {
    case Rule::kNoNodes:
      return "There are no nodes";
    case Rule::kNodeAffinity:
      return "No node matches the node affinity";
    case Rule::kNodeSelector:
      return "No node matches " + subject;
    case Rule::kNodeCordoned:
      return "Nodes are cordoned";
    case Rule::kNodeTaint:
      return "Nodes have the taint " + subject;
    case Rule::kNodeResource:
      return "Not enough free " + subject;
    case Rule::kApplicationUnknown:
      return "The application is not declared";
    case Rule::kPlacementFailed:
      return "The last placement failed";
    case Rule::kNoConfiguration:
      return "There is no valid configuration";
    case Rule::kQueueMissing:
      return subject.empty() ? "No rule gives a queue" : absl::StrCat("Queue ", subject, " does not exist");
    case Rule::kQueueDenied:
      return "No access to queue " + refusal.queue;
    case Rule::kQueueDraining:
    case Rule::kQueueNotLeaf:
    case Rule::kQueueInvalid:
      return absl::StrCat("Queue ", subject, " takes no applications");
    case Rule::kResourceLimit:
      return absl::StrCat(HolderOf(refusal), " is at its limit for ", subject);
    case Rule::kApplicationLimit:
      return HolderOf(refusal) + " is at its limit of applications";
    case Rule::kVictimsEnding:
      return "Room is reserved, and other pods have yet to end";
    case Rule::kDisruptionBudget:
      return "A disruption budget forbids preemption";
    case Rule::kNodeRequirement:
      return "No node suits a volume or other requirement";
    case Rule::kPortInUse:
      return absl::StrCat("Host port ", subject, " is in use");
    case Rule::kTokenInUse:
      return "A volume or other exclusive thing is in use";
    case Rule::kTokenLimit:
      return "Nodes are at their limit for " + subject;
    case Rule::kTopologyKeyMissing:
      return "Nodes lack the label " + subject;
    case Rule::kSpread:
    case Rule::kOthersSpread:
      return "Topology spread over " + subject;
    case Rule::kAffinity:
      return "Pod affinity over " + subject;
    case Rule::kAntiAffinity:
      return "Pod anti-affinity over " + subject;
    case Rule::kOthersAntiAffinity:
      return "Other pods' anti-affinity over " + subject;
    case Rule::kNeverFits:
      return "Too large even for an empty cluster";
    case Rule::kAskAhead:
    case Rule::kGangAhead:
      return "Other work is ahead";
    case Rule::kGangUnknown:
      return "The gang is not declared";
    case Rule::kGangIncomplete:
      return "The gang lacks members";
    case Rule::kGangShort:
      return "The gang does not fit as a whole";
    case Rule::kGangFull:
      return "The gang is full";
    case Rule::kGangFailed:
      return "The gang has failed";
    case Rule::kAwaitsPlan:
      return "The group has no plan yet";
    case Rule::kRoomBeingCleared:
      return "Room is being made by moving pods";
  }
  return {};
}

CauseRow CauseFor(const Survey& survey, const WaitRow& wait) {
  if (!wait.explained) return {.id = "OTHER", .rule = "OTHER", .title = "Other causes"};
  if (wait.refusals.empty()) return {"TURN", "TURN", "Awaiting their turn", wait.message};
  const Refusal refusal = Scarcest(survey, wait, Decisive(wait.refusals));
  const std::string& rule = v1::Refusal::Rule_Name(static_cast<v1::Refusal::Rule>(refusal.rule));
  const std::string title = TitleOf(refusal);
  return {absl::StrCat(rule, ":", title), rule, title, wait.message};
}

}  // namespace

void GroupByCause(Survey& survey) {
  absl::flat_hash_map<std::string, uint32_t> positions;
  for (WaitRow& wait : survey.waits) {
    if (wait.explained) wait.message = DescribeRefusals(wait.refusals);
    CauseRow cause = CauseFor(survey, wait);
    const auto [entry, added] = positions.try_emplace(cause.id, static_cast<uint32_t>(survey.causes.size()));
    if (added) survey.causes.push_back(std::move(cause));
    wait.cause = entry->second;
    survey.causes[wait.cause].needs_node |= NeedsNode(wait.refusals);
  }
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> counted;
  for (const PodRow& pod : survey.pods) {
    if (pod.wait == kNoRow) continue;
    const uint32_t position = survey.waits[pod.wait].cause;
    CauseRow& cause = survey.causes[position];
    ++cause.pods;
    if (counted.emplace(position, pod.application).second) ++cause.applications;
    cause.oldest = std::min(cause.oldest, pod.create_time);
    cause.request.Add(survey.requests[pod.request]);
  }
}

}  // namespace berth::views
