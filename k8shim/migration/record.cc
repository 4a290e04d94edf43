#include "k8shim/migration/record.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "common/json_writer.h"
#include "k8shim/client/api_time.h"

namespace berth::k8shim::migration {
namespace {

// In the order of their enums.
constexpr std::array<absl::string_view, 15> kPhases = {"",          "Pending",   "Starting", "Copying", "Pausing",
                                                       "Switching", "Evicting",  "Stopping", "Fencing", "Replacing",
                                                       "Undoing",   "Succeeded", "Undone",   "Refused", "Failed"};
constexpr std::array<absl::string_view, 5> kMethods = {"", "stateless", "stateful", "live", "eviction"};

template <typename Enum, size_t kCount>
std::optional<Enum> ReadEnum(const std::array<absl::string_view, kCount>& names, Json text) {
  const auto* name = std::ranges::find(names, text.Text());
  if (name == names.end()) return std::nullopt;
  return static_cast<Enum>(name - names.begin());
}

std::optional<absl::Time> ReadInstant(Json text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text.Text(), &time, nullptr)) return std::nullopt;
  return time;
}

std::vector<std::string> ReadTexts(Json list) {
  std::vector<std::string> texts;
  for (const Json item : list.Items()) texts.push_back(item.String());
  return texts;
}

PodName ReadPodName(Json json) { return {json["name"].String(), json["uid"].String()}; }

// Whoever may write a status must not reach into another namespace with it.
std::string ReadIdWithin(const std::string& space, Json id) {
  return id.String().starts_with(space + "/") ? id.String() : "";
}

Status ReadStatus(Json json, const std::string& space, Phase phase, Method method) {
  const Json recovery = json["recovery"];
  Status status{.phase = phase,
                .phase_time = ReadInstant(json["phaseTime"]).value_or(absl::UnixEpoch()),
                .message = json["message"].String(),
                .id = recovery["id"].String(),
                .method = method,
                .reason = json["reason"].String(),
                .explanation = json["explanation"].String(),
                .from = json["from"].String(),
                .to = json["to"].String(),
                .source = ReadPodName(json["source"]),
                .target = ReadPodName(json["target"]),
                .committed = json["committed"].Bool(),
                .pause_time = ReadInstant(json["pauseTime"]),
                .mobility = {.ensemble = ReadIdWithin(space, recovery["ensemble"]),
                             .workload = recovery["workload"].String(),
                             .revision = recovery["revision"].String(),
                             .owner = recovery["owner"].String(),
                             .movable = recovery["movable"].Bool()},
                .application = ReadIdWithin(space, recovery["application"]),
                .bystanders = ReadTexts(recovery["bystanders"])};
  if (const Json pause = json["pauseMilliseconds"]; pause.present()) status.pause = absl::Milliseconds(pause.Int());
  for (const auto& [name, amount] : recovery["request"].Members()) status.request.emplace_back(name, amount.Int());
  std::ranges::sort(status.request);
  return status;
}

void WriteText(JsonWriter& json, absl::string_view key, absl::string_view text) {
  json.Key(key);
  if (text.empty()) {
    json.Null();
  } else {
    json.String(text);
  }
}

void WritePodName(JsonWriter& json, absl::string_view key, const PodName& pod) {
  if (pod.name.empty()) return;
  json.Key(key).BeginObject().Key("name").String(pod.name);
  WriteText(json, "uid", pod.uid);
  json.EndObject();
}

void WriteRecovery(JsonWriter& json, const Status& status) {
  json.Key("recovery").BeginObject();
  WriteText(json, "id", status.id);
  WriteText(json, "ensemble", status.mobility.ensemble);
  WriteText(json, "workload", status.mobility.workload);
  WriteText(json, "revision", status.mobility.revision);
  WriteText(json, "owner", status.mobility.owner);
  WriteText(json, "application", status.application);
  if (status.method == Method::kEviction) {
    json.Key("movable").Bool(status.mobility.movable).Key("request").BeginObject();
    for (const auto& [name, amount] : status.request) json.Key(name).Int(amount);
    json.EndObject().Key("bystanders").BeginArray();
    for (const std::string& uid : status.bystanders) json.String(uid);
    json.EndArray();
  }
  json.EndObject();
}

}  // namespace

absl::string_view NameOf(Phase phase) { return kPhases.at(static_cast<size_t>(phase)); }

absl::string_view NameOf(Method method) { return kMethods.at(static_cast<size_t>(method)); }

bool Record::has_finalizer() const { return absl::c_linear_search(finalizers, kFinalizer); }

// The versions of a custom resource are decimal numbers that rise.
bool Record::IsNewerThan(const Record& other) const {
  return version.size() != other.version.size() ? version.size() > other.version.size() : version > other.version;
}

std::optional<Record> ReadRecord(Json object) {
  const Json metadata = object["metadata"];
  const std::optional<Phase> phase = ReadEnum<Phase>(kPhases, object["status"]["phase"]);
  const std::optional<Method> method = ReadEnum<Method>(kMethods, object["status"]["quality"]);
  if (!phase || !method || metadata["name"].Text().empty() || metadata["uid"].Text().empty()) return std::nullopt;
  const std::string space = metadata["namespace"].String();
  return Record{.space = space,
                .name = metadata["name"].String(),
                .uid = metadata["uid"].String(),
                .version = metadata["resourceVersion"].String(),
                .finalizers = ReadTexts(metadata["finalizers"]),
                .deleting = metadata["deletionTimestamp"].present(),
                .automatic = metadata["labels"][kAutomaticLabel].Text() == "true",
                .pod = object["spec"]["pod"].String(),
                .node = object["spec"]["node"].String(),
                .source_stopped = object["spec"]["sourceStopped"].Bool(),
                .status = ReadStatus(object["status"], space, *phase, *method)};
}

std::string StatusJson(const Status& status) {
  JsonWriter json;
  json.BeginObject();
  WriteText(json, "phase", NameOf(status.phase));
  WriteText(json, "phaseTime", ApiMicroTime(status.phase_time));
  WriteText(json, "message", status.message);
  WriteText(json, "quality", NameOf(status.method));
  WriteText(json, "reason", status.reason);
  WriteText(json, "explanation", status.explanation);
  WriteText(json, "from", status.from);
  WriteText(json, "to", status.to);
  WritePodName(json, "source", status.source);
  WritePodName(json, "target", status.target);
  json.Key("committed").Bool(status.committed);
  if (status.pause_time) WriteText(json, "pauseTime", ApiMicroTime(*status.pause_time));
  if (status.pause) json.Key("pauseMilliseconds").Int(absl::ToInt64Milliseconds(*status.pause));
  WriteRecovery(json, status);
  return json.EndObject().Take();
}

}  // namespace berth::k8shim::migration
