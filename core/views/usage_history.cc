#include "core/views/usage_history.h"

#include <algorithm>
#include <chrono>

#include "absl/time/clock.h"
#include "core/rest/partition_reader.h"
#include "core/views/writing.h"

namespace berth::views {
namespace {

constexpr Nanos kInterval = 5 * kSecond;
constexpr Nanos kHour = 3600 * kSecond;
constexpr size_t kSamples = kHour / kInterval;  // An hour of fine ones, and a day of coarse ones.
constexpr uint64_t kFinePerCoarse = 24;
constexpr size_t kMostPoints = 240;

using ByResource = std::map<std::string, UsageHistory::Point>;

void Note(const State& state, const Totals& totals, int64_t UsageHistory::Point::* member, ByResource& points) {
  for (const Totals::Entry& entry : totals) {
    int64_t& value = points[state.resources[entry.resource].name].*member;
    value = Clamp(value + entry.value);
  }
}

ByResource Measure(PartitionReader& reader) {
  using Point = UsageHistory::Point;
  ByResource points;
  reader.Read([&](const State& state) {
    Note(state, state.capacity, &Point::capacity, points);
    if (!state.root) return;
    Note(state, LoadOf(state, state.root).used, &Point::allocated, points);
    Note(state, state.queues[state.root].pending, &Point::pending, points);
  });
  reader.VisitAll(&State::nodes, kRowsToCount / 2, [&](const State& state, NodeId id) {
    if (state.nodes[id].declared) Note(state, state.nodes[id].foreign, &Point::foreign, points);
  });
  return points;
}

}  // namespace

void UsageHistory::Start(HostReader& host) {
  sampler_ = std::jthread([this, &host](const std::stop_token& token) {
    while (!token.stop_requested()) {
      Sample(host, absl::GetCurrentTimeNanos());
      std::unique_lock lock(mutex_);
      stop_.wait_for(lock, token, std::chrono::nanoseconds(kInterval), [] { return false; });
    }
  });
}

void UsageHistory::Sample(HostReader& host, Nanos now) {
  const auto append = [](std::deque<Record>& records, Record record, uint64_t serial) {
    if (records.size() == kSamples) records.pop_front();
    record.serial = serial;
    records.push_back(std::move(record));
  };
  for (PartitionReader& reader : PartitionReader::All(host)) {
    Record record{.time = now, .resources = Measure(reader)};
    const std::scoped_lock lock(mutex_);
    Series& series = partitions_[reader.name()];
    if (series.samples % kFinePerCoarse == 0) append(series.coarse, record, series.samples / kFinePerCoarse);
    append(series.fine, std::move(record), series.samples++);
  }
}

std::vector<UsageHistory::Point> UsageHistory::Points(const std::string& partition, const std::string& resource,
                                                      Nanos span, Nanos now) const {
  const std::scoped_lock lock(mutex_);
  const auto found = partitions_.find(partition);
  if (found == partitions_.end()) return {};
  const Series& series = found->second;
  const std::deque<Record>& records = span > kHour && series.samples > kSamples ? series.coarse : series.fine;
  const auto first = std::ranges::lower_bound(records, now - span, {}, &Record::time);
  // By serial, so that the same ones are chosen as time passes.
  const uint64_t stride = 1 + (std::max<size_t>(records.end() - first, 1) - 1) / kMostPoints;
  std::vector<Point> points;
  for (auto record = first; record != records.end(); ++record) {
    if (record->serial % stride != 0) continue;
    const auto point = record->resources.find(resource);
    points.push_back(point == record->resources.end() ? Point{} : point->second);
    points.back().time = record->time;
  }
  return points;
}

absl::Status WriteUsage(const Call& call) {
  absl::Duration span;
  if (!absl::ParseDuration(call.parameters.Text("span", "1h"), &span) || span <= absl::ZeroDuration() ||
      span > absl::Hours(24)) {
    call.parameters.Refuse("span", "a duration such as 15m, of at most 24h");
    span = absl::ZeroDuration();
  }
  const std::string resource = call.parameters.Text("resource", "cpu");
  call.json.Key("points").BeginArray();
  for (const UsageHistory::Point& point :
       call.usage.Points(call.partition, resource, absl::ToInt64Nanoseconds(span), absl::GetCurrentTimeNanos())) {
    WriteTime(call.json.BeginObject(), "time", point.time);
    call.json.Key("capacity").Int(point.capacity).Key("allocated").Int(point.allocated);
    call.json.Key("foreign").Int(point.foreign).Key("pending").Int(point.pending).EndObject();
  }
  call.json.EndArray();
  return absl::OkStatus();
}

}  // namespace berth::views
