#include "k8shim/swm/workload_spec.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/json_writer.h"
#include "k8shim/swm/kinds.h"
#include "k8shim/swm/names.h"
#include "k8shim/swm/orders.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/mobility.h"
#include "k8shim/translate/read.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim::swm {
namespace {

constexpr absl::string_view kApplicationIdMark = "berth.dev/app-id";
// A template that was copied from a running pod may carry them.
constexpr std::array<absl::string_view, 7> kOwnMarks = {kApplicationIdMark,  kWorkloadIdLabel,    kRoleLabel,
                                                        kEnsembleAnnotation, kWorkloadAnnotation, kRevisionAnnotation,
                                                        kMadeByAnnotation};

// Leaves the object open.
void CopyExcept(Json object, std::initializer_list<absl::string_view> keys, JsonWriter& json) {
  json.BeginObject();
  for (const auto& [key, value] : object.Members()) {
    if (!value.present() || absl::c_linear_search(keys, key)) continue;
    value.is_string() ? json.Key(key).String(value.Text()) : json.Key(key).Raw(value.Literal());
  }
}

void WriteContainer(Json container, bool host_network, JsonWriter& json) {
  CopyExcept(container, {"ports", "resources"}, json);
  json.Key("ports").BeginArray();
  for (const Json port : container["ports"].Items()) {
    const bool implied = host_network && port["hostPort"].Int() == 0;
    CopyExcept(port, {implied ? "hostPort" : ""}, json);
    if (implied) json.Key("hostPort").Int(port["containerPort"].Int());
    json.EndObject();
  }
  const Json resources = container["resources"];
  CopyExcept(resources, {"requests"}, json.EndArray().Key("resources"));
  CopyExcept(resources["requests"], {}, json.Key("requests"));
  for (const auto& [name, limit] : resources["limits"].Members()) {
    if (limit.present() && !resources["requests"][name].present()) json.Key(name).String(limit.Literal());
  }
  json.EndObject().EndObject().EndObject();
}

// With the defaults of the API server that bear on placement. A pod that named its node would get past the plan.
std::string CompleteSpec(Json spec, const std::string& scheduler) {
  JsonWriter json;
  CopyExcept(spec, {"containers", "initContainers", "nodeName", "schedulerName"}, json);
  for (const char* list : {"containers", "initContainers"}) {
    json.Key(list).BeginArray();
    for (const Json container : spec[list].Items()) WriteContainer(container, spec["hostNetwork"].Bool(), json);
    json.EndArray();
  }
  return json.Key("schedulerName").String(scheduler).EndObject().Take();
}

Labels ReadMarks(Json json) {
  Labels marks;
  for (const auto& [key, value] : json.Members()) {
    if (!absl::c_linear_search(kOwnMarks, key)) marks.emplace_back(key, value.Literal());
  }
  std::ranges::sort(marks);
  return marks;
}

void AddMark(Labels& marks, absl::string_view key, std::string value) {
  marks.emplace_back(key, std::move(value));
  std::ranges::sort(marks);
}

// Whether and how a pod is moved is no reason to replace it.
std::string FindRevision(Json json) {
  JsonWriter text;
  text.BeginArray();
  CopyExcept(json["metadata"]["labels"], {kQualityLabel, kMovableLabel}, text);
  CopyExcept(json["metadata"]["annotations"], {}, text.EndObject());
  CopyExcept(json["spec"], {"schedulerName"}, text.EndObject());
  return Digest(text.EndObject().EndArray().Take());
}

// As the API server does when it creates the pod.
void MergeLabelKeys(Json rules, const Labels& labels, std::vector<PodTerm>& terms) {
  const auto items = rules[kRequired].Items();
  for (size_t i = 0; i < terms.size(); ++i) {
    for (const auto& [list, op] : {std::pair("matchLabelKeys", Requirement::Operator::kIn),
                                   std::pair("mismatchLabelKeys", Requirement::Operator::kNotIn)}) {
      for (const Json key : items[i][list].Items()) {
        const std::string* value = FindLabel(labels, key.Text());
        if (value != nullptr && terms[i].labels) terms[i].labels->push_back({key.String(), op, {*value}});
      }
    }
  }
}

std::string ReadPrototype(Json spec, const TemplateOwner& owner, WorkloadSpec& workload) {
  const JsonDocument manifest(migration::PodManifest(workload.blueprint));
  JsonWriter json;
  CopyExcept(manifest.root()["metadata"], {"namespace"}, json.BeginObject().Key("metadata"));
  json.Key("namespace").String(owner.application.space);
  json.Key("uid").String(IdOf(owner.application.space, workload.blueprint.workload)).EndObject();
  const JsonDocument document(json.Key("spec").Raw(manifest.root()["spec"].Literal()).EndObject().Take());
  std::optional<Pod> pod = ReadPod(document.root(), {owner.scheduler});
  if (!pod) return "its template has scheduling gates, which nobody could lift in time for a move";
  if (pod->obstacle != nullptr)
    return absl::StrCat("its template will not do. ", absl::StripSuffix(pod->obstacle->message, "."));
  Shape shape = *pod->shape;
  MergeLabelKeys(spec["affinity"]["podAffinity"], *pod->labels, shape.constraints.affinity);
  MergeLabelKeys(spec["affinity"]["podAntiAffinity"], *pod->labels, shape.constraints.anti_affinity);
  const auto is_misnamed = [](const auto& it) { return it.first.empty() || it.first.size() > kMaxNameBytes; };
  if (!AreWithinLimits(shape.constraints) || std::ranges::any_of(shape.request, is_misnamed)) {
    return "its template has a rule without a topologyKey, or rules or names beyond the core's limits";
  }
  pod->shape = std::make_shared<Shape>(std::move(shape));
  pod->create_time = owner.application.create_time;
  // These claims come into being with the pod.
  std::erase_if(pod->claims, [](const ClaimUse& use) { return use.ephemeral; });
  workload.prototype = std::make_shared<const Pod>(*std::move(pod));
  return "";
}

}  // namespace

std::string ReadTemplate(Json json, const TemplateOwner& owner, WorkloadSpec& workload) {
  const Application& application = owner.application;
  const Json labels = json["metadata"]["labels"];
  const Json spec = json["spec"];
  if (spec["containers"].Items().empty()) return "template.spec.containers is missing";
  const std::optional<Quality> quality = ReadQuality(labels, spec);
  if (!quality) {
    return absl::StrCat(kQualityLabel, " is ", Quoted(labels[kQualityLabel].Literal()),
                        ", but must be stateless, stateful, live or never");
  }
  migration::Blueprint& blueprint = workload.blueprint;
  blueprint = {.space = application.space,
               .name = absl::StrCat(application.name, "-", workload.basename),
               .ensemble = owner.ensemble,
               .workload = WorkloadName(application.name, workload.basename),
               .revision = FindRevision(json),
               .quality = *quality,
               .labels = ReadMarks(labels),
               .annotations = ReadMarks(json["metadata"]["annotations"]),
               .owner_reference = OwnerReference(kApplicationKind, application),
               .spec = CompleteSpec(spec, owner.scheduler)};
  AddMark(blueprint.labels, kWorkloadIdLabel, WorkloadId(blueprint.workload));
  AddMark(blueprint.annotations, kApplicationIdMark, owner.ensemble.substr(application.space.size() + 1));
  workload.required_node = spec["nodeName"].String();
  if (!workload.required_node.empty() && !IsObjectName(workload.required_node)) {
    return absl::StrCat("nodeName is ", Quoted(workload.required_node), ", which is no node's name");
  }
  for (const char* list : {"containers", "initContainers"}) {
    for (const Json container : spec[list].Items()) {
      for (const Json port : container["ports"].Items()) {
        workload.protocols.try_emplace(port["containerPort"].Int(), port["protocol"].String());
      }
    }
  }
  return ReadPrototype(spec, owner, workload);
}

std::string WorkloadName(absl::string_view application, absl::string_view basename) {
  return absl::StrCat(application, "/", basename);
}

std::string WorkloadId(const std::string& workload) { return Digest(workload); }

}  // namespace berth::k8shim::swm
