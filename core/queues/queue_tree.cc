#include "core/queues/queue_tree.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace berth {

void CreateRootQueue(State& state) {
  state.root = state.queues.FindOrAdd("root").first;
  state.queues[state.root].short_name = "root";
}

void JoinQueue(State& state, ApplicationId application) {
  const std::string name = absl::StrReplaceAll(state.applications[application].scope, {{".", "_dot_"}});
  const auto [queue, added] = state.queues.FindOrAdd(absl::StrCat("root.", name));
  if (added) {
    state.queues[queue].short_name = name;
    state.queues[queue].parent = state.root;
    state.queues[state.root].children.emplace(name, queue);
  }
  state.applications[application].queue = queue;
  state.queue_applications.Add(queue, application);
}

void LeaveQueue(State& state, ApplicationId application) {
  const QueueId queue = std::exchange(state.applications[application].queue, {});
  state.queue_applications.Remove(application);
  if (!state.queue_applications.Of(queue).empty()) return;
  state.queues[state.queues[queue].parent].children.erase(state.queues[queue].short_name);
  state.queues.Remove(queue);
}

double DominantShare(const State& state, QueueId queue) {
  double share = 0;
  for (const Totals::Entry& used : state.queues[queue].used) {
    const Sum capacity = state.capacity[used.resource];
    share = std::max(share, capacity > 0 ? Ratio(used.value, capacity) : 1);
  }
  return share;
}

}  // namespace berth
