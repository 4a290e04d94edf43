#include "core/journal/entries.h"

namespace berth::journal {

Decisions Perform(Input input, Nanos now, Partition& partition) {
  if (const auto* created = std::get_if<Created>(&input)) {
    partition = Partition(created->options);
    partition.SetRecording(false);
    return {};
  }
  if (const auto* opened = std::get_if<Opened>(&input)) {
    // Only streams that were let in are recorded.
    partition.Open(opened->session).IgnoreError();
    return {};
  }
  if (std::holds_alternative<Closed>(input)) {
    partition.Close();
    return {};
  }
  if (auto* configured = std::get_if<Configured>(&input)) {
    partition.Configure(std::move(configured->config), std::move(configured->problem), now);
  } else if (auto* applied = std::get_if<Applied>(&input)) {
    partition.Apply(std::move(applied->batch), now);
  } else {
    partition.Work(now);
  }
  return partition.TakeDecisions();
}

}  // namespace berth::journal
