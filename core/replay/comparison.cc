#include "core/replay/comparison.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace berth::replay {
namespace {

using Row = std::vector<std::string>;

std::string ShareOf(const Outcome& outcome, const Outcome::OfQueue& queue, const std::string& resource) {
  const auto used = queue.use.find(resource);
  const auto capacity = outcome.capacity.find(resource);
  const bool is_known = used != queue.use.end() && capacity != outcome.capacity.end() && capacity->second > 0;
  return absl::StrFormat("%.1f%%", is_known ? 100 * used->second / capacity->second : 0);
}

Outcome::OfQueue TotalOf(const Outcome& outcome) {
  Outcome::OfQueue total;
  for (const auto& [path, queue] : outcome.queues) {
    total.waits.insert(total.waits.end(), queue.waits.begin(), queue.waits.end());
    total.started += queue.started;
    total.evictions += queue.evictions;
    for (const auto& [resource, use] : queue.use) total.use[resource] += use;
  }
  return total;
}

Row FiguresOf(const Outcome& outcome, Outcome::OfQueue queue) {
  std::vector<Nanos>& waits = queue.waits;
  std::ranges::sort(waits);
  Sum sum = 0;
  for (const Nanos wait : waits) sum += wait;
  return {absl::StrCat(queue.started),
          absl::StrCat(waits.size() - std::min<size_t>(waits.size(), queue.started)),
          waits.empty() ? "-" : FormatSpan(Clamp(sum / waits.size())),
          waits.empty() ? "-" : FormatSpan(waits[(waits.size() * 95 - 1) / 100]),
          ShareOf(outcome, queue, "cpu"),
          absl::StrCat(queue.evictions)};
}

Row FiguresOf(const Outcome& outcome, const std::string& path) {
  const auto found = outcome.queues.find(path);
  return FiguresOf(outcome, found == outcome.queues.end() ? Outcome::OfQueue() : found->second);
}

Row Changes(const std::string& name, const Row& before, const Row& after) {
  Row row = {name};
  for (size_t i = 0; i < before.size(); ++i) {
    row.push_back(before[i] == after[i] ? before[i] : absl::StrCat(before[i], " -> ", after[i]));
  }
  return row;
}

void Align(const std::vector<Row>& rows, std::vector<std::string>& lines) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppend(&line, row[i], std::string(widths[i] - row[i].size() + 3, ' '));
    absl::StripTrailingAsciiWhitespace(&line);
  }
}

}  // namespace

std::string FormatSpan(Nanos span) {
  const int64_t seconds = span / kSecond;
  if (seconds == 0) return absl::StrCat(span / (kSecond / 1000), "ms");
  if (seconds < 60) return absl::StrFormat("%.1fs", Ratio(span, kSecond));
  if (seconds < 3600) return absl::StrCat(seconds / 60, "m", seconds % 60, "s");
  return absl::StrCat(seconds / 3600, "h", seconds / 60 % 60, "m");
}

std::vector<std::string> Compare(const Outcome& before, const Outcome& after) {
  std::set<std::string> paths;
  for (const Outcome* outcome : {&before, &after}) {
    for (const auto& [path, queue] : outcome->queues) paths.insert(path);
  }
  std::vector<Row> queues = {{"QUEUE", "STARTED", "NOT STARTED", "MEAN WAIT", "P95 WAIT", "CPU USE", "EVICTIONS"}};
  for (const std::string& path : paths) {
    queues.push_back(Changes(path.empty() ? "(no queue)" : path, FiguresOf(before, path), FiguresOf(after, path)));
  }
  const Outcome::OfQueue total_before = TotalOf(before);
  const Outcome::OfQueue total_after = TotalOf(after);
  queues.push_back(Changes("all", FiguresOf(before, total_before), FiguresOf(after, total_after)));

  std::vector<Row> resources = {{"RESOURCE", "USE"}};
  for (const auto& [resource, capacity] : before.capacity) {
    if (!total_before.use.contains(resource) && !total_after.use.contains(resource)) continue;
    resources.push_back(
        Changes(resource, {ShareOf(before, total_before, resource)}, {ShareOf(after, total_after, resource)}));
  }
  std::vector<std::string> lines;
  Align(queues, lines);
  lines.emplace_back();
  Align(resources, lines);
  return lines;
}

}  // namespace berth::replay
