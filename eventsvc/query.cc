#include "eventsvc/query.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace berth::events {
namespace {

bool IsPod(absl::string_view wanted, const Subjects& subjects) {
  if (wanted == subjects.task) return true;
  if (absl::string_view rest = wanted; absl::ConsumePrefix(&rest, subjects.scope) && absl::ConsumePrefix(&rest, "/"))
    wanted = rest;
  return !wanted.empty() && wanted == subjects.pod;
}

bool IsWithin(absl::string_view queue, absl::string_view ancestor) {
  return absl::StartsWithIgnoreCase(queue, ancestor) &&
         (queue.size() == ancestor.size() || queue[ancestor.size()] == '.');
}

}  // namespace

bool Query::Matches(const Record& record) const {
  const Subjects& subjects = record.subjects;
  if (record.kind.type == Type::kGap) return true;
  return record.time >= since && (until == 0 || record.time <= until) &&
         (types.empty() || std::ranges::count(types, record.kind.type) > 0) &&
         (partition.empty() || partition == record.partition) &&
         (application.empty() || application == subjects.application || application == record.BareApplication()) &&
         (pod.empty() || IsPod(pod, subjects)) && (node.empty() || node == subjects.node) &&
         (queue.empty() || IsWithin(subjects.queue, queue));
}

}  // namespace berth::events
