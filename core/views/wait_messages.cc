#include "core/views/wait_messages.h"

#include "core/rest/partition_reader.h"
#include "core/text/refusal_text.h"

namespace berth::views {
namespace {

constexpr size_t kExplanationsPerPiece = 8;

}  // namespace

WaitMessages::WaitMessages(const Call& call, const std::vector<uint32_t>& pods) : survey_(call.survey()) {
  std::map<uint32_t, absl::string_view> asks;
  for (const uint32_t row : pods) {
    const PodRow& pod = survey_.pods[row];
    if (pod.wait != kNoRow && !survey_.waits[pod.wait].explained) asks.try_emplace(pod.wait, pod.id);
  }
  if (asks.empty()) return;
  auto next = asks.begin();
  call.reader.Repeat(kExplanationsPerPiece, [&](const State& state) {
    if (const TaskId ask = state.tasks.Find(next->second); ask && !state.tasks[ask].node)
      rest_[next->first] = DescribeRefusals(call.reader.hosted().partition.Explain(ask));
    return ++next != asks.end();
  });
}

absl::string_view WaitMessages::Of(const PodRow& pod) const {
  const auto found = rest_.find(pod.wait);
  return found == rest_.end() ? survey_.waits[pod.wait].message : found->second;
}

}  // namespace berth::views
