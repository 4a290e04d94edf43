#include "core/history/narration.h"

#include "core/history/task_records.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

using events::Change;
using events::Detail;
using events::Type;

void Tell(const State& state, const std::vector<std::string>& tasks, events::Kind kind, const std::string& message,
          events::Batch& out) {
  for (const std::string& name : tasks) {
    const TaskId id = state.tasks.Find(name);
    if (!id) continue;
    const Task& task = state.tasks[id];
    events::Subjects subjects = SubjectsOf(state, task, TaskFacts(task));
    subjects.message = message;
    out.Add(kind, subjects, state.shapes[task.shape].spec->request);
  }
}

}  // namespace

void Narrate(const State& state, Decisions& decisions) {
  if (!state.recording) return;
  for (const Disruption& disruption : decisions.disruptions) {
    const std::string message = DescribeDisruption(disruption);
    Tell(state, disruption.victims, {Type::kRequest, Change::kAdd, Detail::kPreempted}, message, decisions.events);
    if (disruption.reason != Disruption::Reason::kOverMax) continue;
    decisions.events.Add({Type::kQueue, Change::kSet, Detail::kQueuePreemption},
                         {.queue = disruption.queue, .message = message});
  }
  for (const Waiting& waiting : decisions.waiting) {
    // Repeats would soon push all else out of the history.
    if (waiting.repeats == 0)
      Tell(state, waiting.asks, {Type::kRequest}, DescribeRefusals(waiting.refusals), decisions.events);
  }
}

}  // namespace berth
