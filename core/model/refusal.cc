#include "core/model/refusal.h"

#include "core/model/labels.h"

namespace berth {

std::string CauseOf(const Refusals& refusals) {
  std::string cause;
  for (const Refusal& refusal : refusals) {
    cause += static_cast<char>(refusal.rule);
    // Who is ahead changes as often as a number does.
    if (refusal.rule == Rule::kAskAhead) continue;
    for (const std::string* name : {&refusal.subject, &refusal.queue, &refusal.user, &refusal.group}) {
      AppendToKey(*name, cause);
    }
  }
  return cause;
}

}  // namespace berth
