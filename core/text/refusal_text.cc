#include "core/text/refusal_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/quantity.h"

namespace berth {
namespace {

constexpr size_t kMaxLength = 960;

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
  }
  return {};
}

}  // namespace

Refusals MostTelling(Refusals refusals) {
  std::ranges::stable_sort(refusals, std::ranges::greater(), &Refusal::nodes);
  refusals.resize(std::min(refusals.size(), kMaxRefusalsShown));
  return refusals;
}

std::string DescribeRefusals(const Refusals& refusals) {
  if (refusals.empty()) return "Nothing refuses it; it awaits its turn.";
  if (refusals.front().nodes == 0) return Describe(refusals.front());
  uint32_t untold = 0;
  for (const Refusal& refusal : refusals) untold += refusal.nodes;
  std::string text = absl::StrCat("0 of ", untold, " nodes fit");
  const char* separator = ": ";
  for (const Refusal& refusal : MostTelling(refusals)) {
    const std::string part = Describe(refusal);
    if (text.size() + part.size() > kMaxLength) break;
    absl::StrAppend(&text, std::exchange(separator, ", "), part);
    untold -= refusal.nodes;
  }
  if (untold > 0) absl::StrAppend(&text, separator, untold, " more for other reasons");
  return text + ".";
}

}  // namespace berth
