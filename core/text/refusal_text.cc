#include "core/text/refusal_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/quantity.h"

namespace berth {
namespace {

constexpr size_t kMaxLength = 960;

std::string HolderOf(const Refusal& refusal) {
  if (!refusal.user.empty()) return absl::StrCat("User ", refusal.user, " in queue ", refusal.queue);
  if (!refusal.group.empty()) return absl::StrCat("Group ", refusal.group, " in queue ", refusal.queue);
  return absl::StrCat("Queue ", refusal.queue);
}

std::string DescribeLimit(const Refusal& refusal, absl::string_view asker = "this pod") {
  const auto amount = [&](int64_t value) { return FormatAmount(refusal.subject, value); };
  const int64_t due = refusal.used < refusal.limit ? refusal.limit - refusal.used - refusal.available : 0;
  return absl::StrCat(HolderOf(refusal), " is at its limit for ", refusal.subject, ": ", amount(refusal.used), " of ",
                      amount(refusal.limit), " in use",
                      due > 0 ? absl::StrCat(" and ", amount(due), " due to pods ahead") : "", ", ", asker, " needs ",
                      amount(refusal.needed),
                      refusal.needed > refusal.limit ? ", which is more than the whole limit." : ".");
}

// A phrase for a refusal by nodes, and a sentence for any other.
std::string Describe(const Refusal& refusal) {
  const auto nodes = [&](const char* one, const char* several) {
    return absl::StrCat(refusal.nodes, " ", refusal.nodes == 1 ? one : several);
  };
  const auto amount = [&](int64_t value) { return FormatAmount(refusal.subject, value); };
  switch (refusal.rule) {
    case Rule::kNoNodes:
      return "The cluster has no nodes.";
    case Rule::kNodeAffinity:
      return absl::StrCat(nodes("does", "do"), " not match the node affinity");
    case Rule::kNodeSelector:
      return absl::StrCat(nodes("does", "do"), " not match the node selector ", refusal.subject);
    case Rule::kNodeCordoned:
      return absl::StrCat(nodes("is", "are"), " cordoned");
    case Rule::kNodeTaint:
      return absl::StrCat(nodes("has", "have"), " taint ", refusal.subject);
    case Rule::kNodeResource:
      return absl::StrCat(nodes("lacks", "lack"), " ", refusal.subject, " (needs ", amount(refusal.needed),
                          refusal.available == 0 ? ", none is free)"
                                                 : absl::StrCat(", most free is ", amount(refusal.available), " on ",
                                                                refusal.nearest_node, ")"));
    case Rule::kApplicationUnknown:
      return absl::StrCat("Application ", refusal.subject, " has not been declared.");
    case Rule::kPlacementFailed:
      return absl::StrCat("The last placement failed and will be tried again: ",
                          refusal.subject.empty() ? "no reason was given" : refusal.subject);
    case Rule::kNoConfiguration:
      return absl::StrCat("The scheduler has no valid queue configuration: ", refusal.subject);
    case Rule::kQueueMissing:
      return refusal.subject.empty() ? "No placement rule gives it a queue."
                                     : absl::StrCat("Queue ", refusal.subject, " does not exist.");
    case Rule::kQueueDenied:
      return absl::StrCat("User ", refusal.subject, " may not submit to queue ", refusal.queue, ".");
    case Rule::kQueueDraining:
      return absl::StrCat("Queue ", refusal.subject, " has been removed, and takes no new applications.");
    case Rule::kQueueNotLeaf:
      return absl::StrCat("Queue ", refusal.subject, " is a parent; applications run only in leaves.");
    case Rule::kQueueInvalid:
      return absl::StrCat(
          "Queue ", refusal.subject,
          " cannot exist: each name has 1 to 64 letters, digits or _:#/@-, and no queue is below a leaf.");
    case Rule::kResourceLimit:
      return DescribeLimit(refusal);
    case Rule::kApplicationLimit:
      return absl::StrCat(HolderOf(refusal), " is at its limit of ", refusal.limit, " running application",
                          refusal.limit == 1 ? "." : "s.");
    case Rule::kVictimsEnding:
      return absl::StrCat("Room is reserved on ", refusal.nearest_node, "; waiting for ",
                          refusal.subject.empty() ? "other work" : refusal.subject, " to end.");
    case Rule::kDisruptionBudget:
      return absl::StrCat("Preemption would make room, but disruption budget ", refusal.subject, " forbids it.");
    case Rule::kNodeRequirement:
      return absl::StrCat(nodes("does", "do"), " not suit ", refusal.subject);
    case Rule::kPortInUse:
      return absl::StrCat(nodes("has", "have"), " host port ", refusal.subject, " in use");
    case Rule::kTokenInUse:
      return refusal.nodes == 0 ? absl::StrCat("It needs ", refusal.subject, ", which is in use and cannot be shared.")
                                : absl::StrCat(nodes("has", "have"), " ", refusal.subject, " in use");
    case Rule::kTokenLimit:
      return absl::StrCat(nodes("is", "are"), " at the limit for ", refusal.subject);
    case Rule::kTopologyKeyMissing:
      return absl::StrCat(nodes("lacks", "lack"), " the topology label ", refusal.subject);
    case Rule::kSpread:
      return absl::StrCat(refusal.nodes, " would break the topology spread over ", refusal.subject);
    case Rule::kAffinity:
      return absl::StrCat(nodes("does", "do"), " not match the pod affinity over ", refusal.subject);
    case Rule::kAntiAffinity:
      return absl::StrCat(refusal.nodes, " would break the pod anti-affinity over ", refusal.subject);
    case Rule::kOthersAntiAffinity:
      return absl::StrCat(refusal.nodes, " would break another pod's anti-affinity over ", refusal.subject);
    case Rule::kNeverFits:
      return "It would not fit even on an empty cluster.";
    case Rule::kAskAhead:
      return refusal.nearest_node.empty() ? absl::StrCat("Pod ", refusal.subject, " is ahead of it.")
                                          : absl::StrCat("The room on ", refusal.nearest_node, " is reserved for ",
                                                         refusal.subject, ", which is ahead of it.");
    case Rule::kGangUnknown:
      return absl::StrCat("Gang ", refusal.subject, " has not been declared for this application and group.");
    case Rule::kGangIncomplete:
      return absl::StrCat("Gang ", refusal.subject, " has ", refusal.available, " of the ", refusal.needed,
                          " members that it needs to start.");
    case Rule::kGangShort:
      return absl::StrCat("Only ", refusal.available, " of the ", refusal.needed, " members of gang ", refusal.subject,
                          " fit together", refusal.nearest_node.empty() ? "" : " within one ", refusal.nearest_node,
                          ".");
    case Rule::kGangAhead:
      return absl::StrCat("Gang ", refusal.subject, " is ahead of it in line, and does not fit yet.");
    case Rule::kGangFull:
      if (refusal.limit == 0) return absl::StrCat("Gang ", refusal.subject, " lets no member of this kind start.");
      return absl::StrCat("Gang ", refusal.subject, " has all the ", refusal.limit,
                          " members of this kind that it may have.");
    case Rule::kGangFailed:
      return absl::StrCat("Gang ", refusal.subject, " found no room within its timeout, and has failed.");
    case Rule::kAwaitsPlan:
      return absl::StrCat("Its group ", refusal.subject, " has no free room reserved for it yet.");
    case Rule::kRoomBeingCleared:
      return absl::StrCat("Room is being made on ", refusal.nearest_node, " by moving ", refusal.subject, ".");
    case Rule::kOthersSpread:
      return absl::StrCat(refusal.nodes, " would break a preempting pod's topology spread over ", refusal.subject);
  }
  return {};
}

std::string DescribeNodes(const Refusals& refusals) {
  uint32_t untold = 0;
  for (const Refusal& refusal : refusals) untold += refusal.nodes;
  std::string text = absl::StrCat("0 of ", untold, " nodes fit");
  const char* separator = ": ";
  for (const Refusal& refusal : MostTelling(refusals)) {
    const std::string part = Describe(refusal);
    if (refusal.nodes == 0 || text.size() + part.size() > kMaxLength) break;
    absl::StrAppend(&text, std::exchange(separator, ", "), part);
    untold -= refusal.nodes;
  }
  if (untold > 0) absl::StrAppend(&text, separator, untold, " more for other reasons");
  return text + ".";
}

}  // namespace

Refusals MostTelling(Refusals refusals) {
  std::ranges::stable_sort(refusals, std::ranges::greater(), &Refusal::nodes);
  refusals.resize(std::min(refusals.size(), kMaxRefusalsShown));
  return refusals;
}

std::string DescribeRefusals(const Refusals& refusals) {
  if (refusals.empty()) return "Nothing refuses it; it awaits its turn.";
  std::vector<std::string> sentences;
  const auto gang = std::ranges::find(refusals, Rule::kGangShort, &Refusal::rule);
  const bool of_gang = gang != refusals.end();
  if (of_gang) sentences.push_back(Describe(*gang));
  if (refusals.front().nodes > 0) sentences.push_back((of_gang ? "For the next, " : "") + DescribeNodes(refusals));
  for (const Refusal& refusal : refusals) {
    if (refusal.nodes > 0 || refusal.rule == Rule::kGangShort) continue;
    sentences.push_back(of_gang && refusal.rule == Rule::kResourceLimit ? DescribeLimit(refusal, "the gang")
                                                                        : Describe(refusal));
  }
  return absl::StrJoin(sentences, " ");
}

std::string DescribeGroupRefusal(const Refusal& refusal) {
  return refusal.rule == Rule::kResourceLimit ? DescribeLimit(refusal, "the group") : Describe(refusal);
}

std::string DescribeNodeRefusal(const std::string& node, Refusal refusal) {
  if (refusal.rule == Rule::kNoNodes) return absl::StrCat("There is no node ", node, ".");
  refusal.nodes = 1;
  // The phrase begins with that count.
  return absl::StrCat("Node ", node, Describe(refusal).substr(1), ".");
}

std::string DescribeRepeats(uint32_t count, Nanos span) {
  return count < 2 ? ""
                   : absl::StrCat(" Refused ", count, " times in the past ", std::max<Nanos>(span / kSecond, 1), " s.");
}

std::string DescribeDisruption(const Disruption& disruption) {
  const std::string preempted = absl::StrCat("Preempted for ", disruption.ask_name);
  switch (disruption.reason) {
    case Disruption::Reason::kGuarantee:
      return absl::StrCat(preempted, ", whose queue ", disruption.queue, " is below its guarantee.");
    case Disruption::Reason::kPriority:
      return absl::StrCat(preempted, ", which has a higher priority.");
    case Disruption::Reason::kPinned:
      return absl::StrCat(preempted, ", which can run only on this node.");
    case Disruption::Reason::kOverMax:
      return absl::StrCat("Preempted because queue ", disruption.queue, " is over its maximum.");
  }
  return {};
}

}  // namespace berth
