#include "core/whatif/summary.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace berth::whatif {
namespace {

absl::string_view WordsFor(const Fate& fate) {
  if (!fate.blocking_budget.empty()) return "be held back by a disruption budget";
  switch (fate.outcome) {
    case Outcome::kWaits:
      return fate.otherwise == Outcome::kWaits ? "wait for another reason" : "wait";
    case Outcome::kStartsNow:
      return "start now";
    case Outcome::kStartsAfterEvictions:
      return "start after evictions";
    case Outcome::kStartsAfterOthersEnd:
      return "start once others have ended";
    case Outcome::kStartsLater:
      return "start later";
    case Outcome::kEvicted:
      return "be evicted";
    case Outcome::kMoved:
      return "be moved";
    case Outcome::kNone:
    case Outcome::kStays:
      break;
  }
  return "stay";
}

std::string Count(absl::string_view subject, const std::vector<Fate>& fates) {
  if (fates.empty()) return "";
  std::map<absl::string_view, size_t> counts;
  for (const Fate& fate : fates) ++counts[WordsFor(fate)];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [words, count] : counts) parts.push_back(absl::StrCat(count, " would ", words));
  return absl::StrCat(" Of ", subject, ", ", absl::StrJoin(parts, ", "), ".");
}

}  // namespace

std::string Summarize(const Question& question, const Answer& answer) {
  std::string text = absl::StrCat(answer.yes ? "Yes." : "No.", Count("the new work", answer.asks),
                                  Count("the drained work", answer.drained), Count("other work", answer.others));
  if (!question.drained_nodes.empty() && answer.drained.empty()) text += " There is nothing to drain.";
  if (const auto waiting = std::ranges::count(answer.gangs, GangState::kWaiting, &GangStatus::state); waiting > 0)
    absl::StrAppend(&text, " ", waiting, waiting == 1 ? " gang" : " gangs", " would not start.");
  if (const size_t refused = answer.refused_applications.size(); refused > 0) {
    absl::StrAppend(&text, " ", refused, refused == 1 ? " application" : " applications",
                    " would be refused if submitted again.");
  } else if (question.config && answer.others.empty()) {
    text += " Nothing else would start, be evicted or be refused.";
  }
  return text;
}

}  // namespace berth::whatif
