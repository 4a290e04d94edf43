#include "k8shim/spark/capacity_marker.h"

#include <algorithm>

#include "common/json_writer.h"
#include "k8shim/spark/members.h"

namespace berth::k8shim::spark {
namespace {

ApiRequest MarkRequest(const Pod& driver, bool exceeds) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(driver.uid).EndObject();
  json.Key("status").BeginObject().Key("conditions").BeginArray().BeginObject();
  json.Key("type").String("PodExceedsClusterCapacity").Key("status").String(exceeds ? "True" : "False");
  return {.verb = Verb::kStrategicMergePatch,
          .path = ApiPath({"api", "v1", "namespaces", driver.space, "pods", driver.name, "status"}),
          .body = json.EndObject().EndArray().EndObject().EndObject().Take()};
}

}  // namespace

CapacityMarker::CapacityMarker(const Context& context)
    : context_(context),
      writer_(context.writes, context.timers, "mark a Spark driver", std::bind_front(&CapacityMarker::Compose, this)) {}

void CapacityMarker::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  if (after == nullptr) marks_.erase(before->uid);
}

void CapacityMarker::OnStatus(const Gang& gang, const GangStatus& /*before*/) {
  const PodPtr driver = DriverOf(&gang);
  if (driver == nullptr) return;
  if (gang.status.start_time == 0) marks_.try_emplace(driver->uid);
  if (!marks_.contains(driver->uid)) return;
  const absl::Time due = absl::FromUnixNanos(driver->create_time) + context_.install.unschedulable_timeout;
  writer_.Touch(driver->uid, std::max(due - context_.timers.WallTime(), absl::ZeroDuration()));
}

std::optional<KeyedWriter::Write> CapacityMarker::Compose(const std::string& uid) {
  const auto mark = marks_.find(uid);
  const PodPtr driver = context_.cache.FindPod(uid);
  const Gang* gang = driver == nullptr ? nullptr : context_.gangs.GangOf(*driver);
  if (mark == marks_.end() || gang == nullptr) return std::nullopt;
  const bool started = gang->status.start_time != 0;
  const bool exceeds = !started && gang->status.exceeds_capacity;
  // A job that starts needs a write only to take back a True, and one that the core has not judged needs none.
  if (started ? mark->second != true : mark->second == exceeds || gang->status.message.empty()) return std::nullopt;
  return KeyedWriter::Write{MarkRequest(*driver, exceeds), [this, uid, exceeds](const ApiResult& result) {
                              const auto written = marks_.find(uid);
                              if (written == marks_.end()) return true;
                              if (result.ok()) written->second = exceeds;
                              return result.ok();
                            }};
}

}  // namespace berth::k8shim::spark
