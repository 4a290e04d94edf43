#include "k8shim/spark/objects.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/json_writer.h"
#include "common/quantity.h"
#include "k8shim/translate/read.h"

namespace berth::k8shim::spark {
namespace {

constexpr absl::string_view kManagedAnnotation = "berth.dev/managed";
constexpr absl::string_view kSpecAnnotation = "sparkscheduler.palantir.com/reservation-spec";
constexpr absl::string_view kExecutorSlot = "executor-";
// An object's annotations may hold 256 KiB.
constexpr size_t kLongestSpecAnnotation = size_t{250} << 10;

struct Kind {
  const char* group;
  const char* version;
  const char* name;
  const char* plural;
};
constexpr Kind kReservation = {"sparkscheduler.palantir.com", "v1beta1", "ResourceReservation", "resourcereservations"};
constexpr Kind kDemand = {"scaler.palantir.com", "v1alpha2", "Demand", "demands"};

struct NamedSlot {
  std::string name;
  const Slot& slot;
  const Resources& size;
};

std::string PathOf(const Kind& kind, const std::string& space, const std::string& name = "") {
  const std::string collection = ApiPath({"apis", kind.group, kind.version, "namespaces", space, kind.plural});
  return name.empty() ? collection : collection + ApiPath({name});
}

Metadata ReadMetadata(Json json) {
  Metadata metadata{.space = json["namespace"].String(),
                    .name = json["name"].String(),
                    .uid = json["uid"].String(),
                    .resource_version = json["resourceVersion"].String(),
                    .create_time = ReadTime(json["creationTimestamp"]),
                    .written_by_berth = json["annotations"][kManagedAnnotation].present()};
  for (const Json owner : json["ownerReferences"].Items()) {
    if (owner["kind"].Text() == "Pod") metadata.owner_uid = owner["uid"].String();
  }
  return metadata;
}

// Leaves the object, its metadata and its annotations open.
void Begin(const Kind& kind, const std::string& name, const Pod& owner, const Metadata* stored,
           std::pair<absl::string_view, absl::string_view> label, JsonWriter& json) {
  json.BeginObject()
      .Key("apiVersion")
      .String(absl::StrCat(kind.group, "/", kind.version))
      .Key("kind")
      .String(kind.name);
  json.Key("metadata").BeginObject().Key("name").String(name).Key("namespace").String(owner.space);
  if (stored != nullptr) json.Key("resourceVersion").String(stored->resource_version);
  json.Key("labels").BeginObject().Key(label.first).String(label.second).EndObject();
  json.Key("ownerReferences").BeginArray().BeginObject().Key("apiVersion").String("v1").Key("kind").String("Pod");
  json.Key("name").String(owner.name).Key("uid").String(owner.uid).Key("controller").Bool(true).EndObject().EndArray();
  json.Key("annotations").BeginObject().Key(kManagedAnnotation).String("true");
}

void WriteAmount(const Resources& size, const char* resource, JsonWriter& json) {
  json.Key(resource).String(FormatAmount(resource, AmountOf(size, resource)));
}

void WriteResources(const Resources& size, JsonWriter& json) {
  json.Key("resources").BeginObject();
  for (const char* resource : {"cpu", "memory", kGpu}) WriteAmount(size, resource, json);
  json.EndObject();
}

// With the fields of both versions, Berth's CRD can show either without a webhook. Palantir's drops those of v1beta2.
std::string ReservationSpec(const std::vector<NamedSlot>& slots, bool with_v1beta1) {
  JsonWriter json;
  json.BeginObject().Key("reservations").BeginObject();
  for (const NamedSlot& named : slots) {
    json.Key(named.name).BeginObject().Key("node").String(named.slot.node);
    if (with_v1beta1) {
      for (const char* resource : {"cpu", "memory"}) WriteAmount(named.size, resource, json);
    }
    WriteResources(named.size, json);
    json.EndObject();
  }
  return json.EndObject().EndObject().Take();
}

ApiRequest Delete(const Kind& kind, const Metadata& stored) {
  JsonWriter json;
  json.BeginObject().Key("preconditions").BeginObject().Key("uid").String(stored.uid).EndObject().EndObject();
  return {.verb = Verb::kDelete, .path = PathOf(kind, stored.space, stored.name), .body = json.Take()};
}

// Null for a name that is no slot's.
Slot* FindOrAddSlot(absl::string_view name, Layout& layout) {
  if (name == kDriver) return &layout.driver;
  size_t number = 0;
  if (!absl::ConsumePrefix(&name, kExecutorSlot) || !absl::SimpleAtoi(name, &number)) return nullptr;
  if (number == 0 || number >= kMaxGangSize) return nullptr;
  layout.executors.resize(std::max(layout.executors.size(), number));
  return &layout.executors[number - 1];
}

}  // namespace

Reservation ReadReservation(Json object) {
  Reservation reservation{.metadata = ReadMetadata(object["metadata"])};
  for (const auto& [name, value] : object["spec"]["reservations"].Members()) {
    if (Slot* slot = FindOrAddSlot(name, reservation.layout)) slot->node = value["node"].String();
  }
  for (const auto& [name, pod] : object["status"]["pods"].Members()) {
    if (Slot* slot = FindOrAddSlot(name, reservation.layout)) slot->pod = pod.String();
  }
  std::vector<Slot>& executors = reservation.layout.executors;
  while (!executors.empty() && executors.back().node.empty()) executors.pop_back();
  return reservation;
}

std::optional<Demand> ReadDemand(Json object) {
  Demand demand{.metadata = ReadMetadata(object["metadata"])};
  if (!absl::StartsWith(demand.metadata.name, kDemandPrefix) || demand.metadata.owner_uid.empty() ||
      !object["metadata"]["labels"][kAppIdLabel].present()) {
    return std::nullopt;
  }
  if (const Json status = object["status"]; status["phase"].Text() == "fulfilled") {
    demand.fulfilled_time = std::max(ReadTime(status["last-transition-time"]), demand.metadata.create_time);
  }
  return demand;
}

std::string DemandName(const Pod& pod) { return absl::StrCat(kDemandPrefix, pod.name); }

ApiRequest WriteReservation(const std::string& app_id, const Pod& driver, const Job& job, const Layout& layout,
                            const Metadata* stored) {
  std::vector<NamedSlot> slots = {{kDriver, layout.driver, job.driver}};
  for (size_t i = 0; i < layout.executors.size(); ++i) {
    const Slot& slot = layout.executors[i];
    if (!slot.node.empty()) slots.push_back({absl::StrCat(kExecutorSlot, i + 1), slot, job.executor});
  }
  JsonWriter json;
  Begin(kReservation, app_id, driver, stored, {"app-id", app_id}, json);
  if (const std::string spec = ReservationSpec(slots, false); spec.size() <= kLongestSpecAnnotation) {
    json.Key(kSpecAnnotation).String(spec);
  }
  json.EndObject().EndObject().Key("spec").Raw(ReservationSpec(slots, true));
  json.Key("status").BeginObject().Key("pods").BeginObject();
  for (const NamedSlot& named : slots) {
    if (!named.slot.pod.empty()) json.Key(named.name).String(named.slot.pod);
  }
  return {.verb = stored == nullptr ? Verb::kPost : Verb::kPut,
          .path = PathOf(kReservation, driver.space, stored == nullptr ? "" : app_id),
          .body = json.EndObject().EndObject().EndObject().Take()};
}

ApiRequest DeleteReservation(const Metadata& stored) { return Delete(kReservation, stored); }

ApiRequest CreateDemand(const Pod& pod, const DemandSpec& spec) {
  JsonWriter json;
  Begin(kDemand, DemandName(pod), pod, nullptr, {kAppIdLabel, spec.app_id}, json);
  json.EndObject().EndObject().Key("spec").BeginObject().Key("instance-group").String(spec.instance_group);
  json.Key("is-long-lived").Bool(false).Key("enforce-single-zone-scheduling").Bool(spec.single_zone);
  if (!spec.zone.empty()) json.Key("zone").String(spec.zone);
  json.Key("units").BeginArray();
  for (const DemandUnit& unit : spec.units) {
    WriteResources(unit.resources, json.BeginObject().Key("count").Int(unit.count));
    if (!unit.pod.empty()) {
      json.Key("pod-names-by-namespace")
          .BeginObject()
          .Key(pod.space)
          .BeginArray()
          .String(unit.pod)
          .EndArray()
          .EndObject();
    }
    json.EndObject();
  }
  return {
      .verb = Verb::kPost, .path = PathOf(kDemand, pod.space), .body = json.EndArray().EndObject().EndObject().Take()};
}

ApiRequest DeleteDemand(const Metadata& stored) { return Delete(kDemand, stored); }

}  // namespace berth::k8shim::spark
