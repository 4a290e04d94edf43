#include "k8shim/gangs/progress_keeper.h"

#include <algorithm>
#include <functional>

#include "common/json_writer.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim {
namespace {

// Members tend to finish together, and then there is nothing to store.
constexpr absl::Duration kGatherFor = absl::Seconds(1);

uint32_t TimedOut(const Gang& gang, const GroupSpec& group) {
  const auto status = gang.status.groups.find(group.name);
  return status == gang.status.groups.end() ? 0 : status->second.timed_out;
}

bool NeedsRecord(const Gang& gang) {
  const auto has_progress = [&](const GroupSpec& group) { return group.finished > 0 || TimedOut(gang, group) > 0; };
  return gang.spec != nullptr && gang.under_way() &&
         (std::ranges::any_of(gang.spec->groups, has_progress) || !gang.ValuesOf(kGangProgressAnnotation).empty());
}

std::string RecordOf(const Gang& gang) {
  JsonWriter json;
  json.BeginObject();
  for (const GroupSpec& group : gang.spec->groups) {
    json.Key(group.name).BeginObject().Key("finished").Int(group.finished);
    json.Key("timedOut").Int(TimedOut(gang, group)).EndObject();
  }
  return json.EndObject().Take();
}

uint32_t ReadCount(Json count) { return static_cast<uint32_t>(std::clamp<int64_t>(count.Int(), 0, kMaxGangSize)); }

}  // namespace

ProgressKeeper::ProgressKeeper(Gangs& gangs, Lane& lane, Timers& timers)
    : gangs_(gangs),
      writer_(lane, timers, "record the progress of a gang", std::bind_front(&ProgressKeeper::Compose, this)) {}

void ProgressKeeper::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const std::string* record = before == nullptr ? FindGangAnnotation(*after, kGangProgressAnnotation) : nullptr;
  const Gang* gang = record == nullptr ? nullptr : gangs_.GangOf(*after);
  if (gang == nullptr) return;
  const JsonDocument document(*record);
  const auto groups = document.root().Members();
  if (groups.size() > kMaxGangGroups) return;
  for (const auto& [name, counts] : groups) {
    gangs_.NoteProgress(gang->id, std::string(name), ReadCount(counts["finished"]), ReadCount(counts["timedOut"]));
  }
}

void ProgressKeeper::OnGangChanged(const Gang& gang) {
  if (NeedsRecord(gang)) writer_.Touch(gang.id, kGatherFor);
}

std::optional<KeyedWriter::Write> ProgressKeeper::Compose(const std::string& id) const {
  const Gang* gang = gangs_.Find(id);
  if (gang == nullptr || !NeedsRecord(*gang)) return std::nullopt;
  const std::string record = RecordOf(*gang);
  const auto holder =
      std::ranges::find_if(gang->members, [](const PodPtr& pod) { return pod->bound() && pod->end_time == 0; });
  if (holder == gang->members.end() || gang->ValuesOf(kGangProgressAnnotation).contains(record)) return std::nullopt;
  const Pod& pod = **holder;
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(pod.uid);
  json.Key("annotations").BeginObject().Key(kGangProgressAnnotation).String(record).EndObject();
  return KeyedWriter::Write{{.verb = Verb::kStrategicMergePatch,
                             .path = ApiPath({"api", "v1", "namespaces", pod.space, "pods", pod.name, "status"}),
                             .body = json.EndObject().EndObject().Take()}};
}

}  // namespace berth::k8shim
