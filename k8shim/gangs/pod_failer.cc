#include "k8shim/gangs/pod_failer.h"

#include <functional>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"

namespace berth::k8shim {

PodFailer::PodFailer(const Cache& cache, const Gangs& gangs, Lane& lane, Timers& timers)
    : cache_(cache),
      gangs_(gangs),
      writer_(lane, timers, "mark a pod as failed", std::bind_front(&PodFailer::Compose, this)) {}

void PodFailer::OnPodChanged(const PodPtr& /*before*/, const PodPtr& after) {
  if (MustFail(after)) writer_.Touch(after->uid);
}

void PodFailer::OnStatus(const Gang& gang, const GangStatus& before) {
  if (gang.status.state != GangStatus::State::kFailed || before.state == gang.status.state) return;
  for (const PodPtr& pod : gang.members) writer_.Touch(pod->uid);
}

bool PodFailer::MustFail(const PodPtr& pod) const {
  const Gang* gang = pod == nullptr || pod->bound() ? nullptr : gangs_.GangOf(*pod);
  return gang != nullptr && gang->status.state == GangStatus::State::kFailed;
}

std::optional<KeyedWriter::Write> PodFailer::Compose(const std::string& uid) const {
  const PodPtr pod = cache_.FindPod(uid);
  if (!MustFail(pod)) return std::nullopt;
  JsonWriter json;
  // Only the version that was seen unbound.
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(uid);
  json.Key("resourceVersion").String(pod->resource_version).EndObject();
  json.Key("status").BeginObject().Key("phase").String("Failed").Key("reason").String("ResourceReservationTimeout");
  json.Key("message").String(absl::StrCat("Gang ", gangs_.GangOf(*pod)->id, " found no room within its timeout."));
  return KeyedWriter::Write{{.verb = Verb::kStrategicMergePatch,
                             .path = ApiPath({"api", "v1", "namespaces", pod->space, "pods", pod->name, "status"}),
                             .body = json.EndObject().EndObject().Take()}};
}

}  // namespace berth::k8shim
