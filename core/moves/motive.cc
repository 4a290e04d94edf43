#include "core/moves/motive.h"

#include "absl/strings/str_cat.h"
#include "core/moves/forms.h"
#include "core/moves/obstacle_text.h"
#include "core/moves/survey.h"
#include "core/placement/eligibility.h"
#include "core/text/refusal_text.h"

namespace berth {

Migration FindMotive(const MoveContext& context, const Ensemble& ensemble, const Workload& workload,
                     const Copies& copies) {
  using Reason = Migration::Reason;
  const State& state = context.books.state;
  const std::string& from = copies.position;
  const auto because = [&](Reason reason, std::string message) {
    return Migration{.to = workload.target, .reason = reason, .message = std::move(message)};
  };
  if (context.moves.requests.contains(workload.request)) return because(Reason::kRequested, "It was asked for.");
  if (copies.is_outdated) return because(Reason::kNewRevision, "The workload has been changed.");
  const NodeId node = FindDeclared(state, from);
  if (!node) return because(Reason::kRules, absl::StrCat("Node ", from, " is gone."));
  if (const auto refusal = CheckFixedRules(state.shapes[workload.shape].spec->constraints, state.nodes[node].spec))
    return because(Reason::kRules, DescribeNodeRefusal(from, *refusal));
  const int64_t here = ScoreOf(workload.spec, from);
  const int64_t there = ScoreOf(workload.spec, workload.target);
  if (there - here > ensemble.spec.move_penalty) {
    return because(Reason::kBetterPlan, absl::StrCat("It scores ", FormatScore(there), " on ", workload.target, " and ",
                                                     FormatScore(here), " on ", from, "."));
  }
  return ensemble.is_voluntary ? because(Reason::kBetterPlan, "Its group scores better that way.")
                               : because(Reason::kRules, "Its group no longer fits as it is placed.");
}

}  // namespace berth
