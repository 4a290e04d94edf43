#include "k8shim/translate/mobility.h"

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace berth::k8shim {
namespace {

// In the order of Quality.
constexpr std::array<absl::string_view, 4> kQualityNames = {"stateless", "stateful", "live", "never"};
constexpr int64_t kMaxPortNumber = 65535;

Json FindController(Json metadata) {
  for (const Json owner : metadata["ownerReferences"].Items()) {
    if (owner["controller"].Bool()) return owner;
  }
  return {};
}

bool KeepsReplicas(absl::string_view version, absl::string_view kind) {
  return version == "v1" ? kind == "ReplicationController"
                         : version == "apps/v1" && (kind == "ReplicaSet" || kind == "StatefulSet");
}

bool IsPinnedByLabel(Json labels) {
  return labels[kMovableLabel].Text() == "false" || labels[kQualityLabel].Text() == NameOf(Quality::kNever);
}

uint16_t FindHandoverPort(Json spec) {
  for (const char* list : {"containers", "initContainers"}) {
    for (const Json container : spec[list].Items()) {
      for (const Json port : container["ports"].Items()) {
        const int64_t number = port["containerPort"].Int();
        if (port["name"].Text() == kHandoverPortName && number > 0 && number <= kMaxPortNumber)
          return static_cast<uint16_t>(number);
      }
    }
  }
  return 0;
}

Copy ReadCopy(Json object) {
  const auto is_ready = [](Json it) { return it["type"].Text() == "Ready" && it["status"].Text() == "True"; };
  return {.quality = ReadQuality(object["metadata"]["labels"], object["spec"]).value_or(Quality::kNever),
          .ready = std::ranges::any_of(object["status"]["conditions"].Items(), is_ready),
          .host_network = object["spec"]["hostNetwork"].Bool(),
          .handover_port = FindHandoverPort(object["spec"]),
          .address = object["status"]["podIP"].String(),
          .made_by = object["metadata"]["annotations"][kMadeByAnnotation].String()};
}

// Adds up what the core counts against its limits, and a little more.
class Measure {
 public:
  [[nodiscard]] bool within_limits() const { return sound_ && parts_ <= kMaxConstraintParts; }

  template <typename Item>
  void AddList(const std::vector<Item>& items, size_t most = kMaxTerms) {
    sound_ &= items.size() <= most;
    parts_ += items.size();
    for (const Item& item : items) Add(item);
  }

  template <typename Item>
  void AddAll(const std::optional<std::vector<Item>>& items, size_t most = kMaxLabels) {
    if (items) AddList(*items, most);
  }

 private:
  void Add(const std::string& text) { sound_ &= text.size() <= kMaxNameBytes; }
  void Add(const std::pair<std::string, std::string>& label) {
    Add(label.first);
    Add(label.second);
  }
  void Add(const Toleration& it) { Add(std::pair(it.key, it.value)); }
  void Add(const Requirement& it) {
    Add(it.key);
    AddList(it.values, kMaxConstraintParts);
  }
  void Add(const NodeTerm& it) {
    AddList(it.labels, kMaxLabels);
    AddList(it.names, kMaxLabels);
  }
  void Add(const NodeRequirement& it) { AddList(it.terms, kMaxConstraintParts); }
  void Add(const PodTerm& it) {
    AddTopologyKey(it.topology_key);
    AddAll(it.labels);
    AddAll(it.namespace_selector);
    AddList(it.namespaces, kMaxConstraintParts);
  }
  void Add(const Spread& it) {
    AddTopologyKey(it.topology_key);
    AddAll(it.labels);
  }
  template <typename Term>
  void Add(const std::pair<int32_t, Term>& weighted) {
    Add(weighted.second);
  }
  void AddTopologyKey(const std::string& key) { sound_ &= !key.empty() && key.size() <= kMaxNameBytes; }

  bool sound_ = true;
  size_t parts_ = 0;
};

}  // namespace

absl::string_view NameOf(Quality quality) { return kQualityNames.at(static_cast<size_t>(quality)); }

std::optional<Quality> ReadQuality(Json labels, Json spec) {
  if (IsPinnedByLabel(labels)) return Quality::kNever;
  if (const Json label = labels[kQualityLabel]; label.present()) {
    const auto* name = std::ranges::find(kQualityNames, label.Text());
    if (name == kQualityNames.end()) return std::nullopt;
    return static_cast<Quality>(name - kQualityNames.begin());
  }
  const auto is_claim = [](Json volume) { return volume["persistentVolumeClaim"].present(); };
  return std::ranges::any_of(spec["volumes"].Items(), is_claim) ? Quality::kStateful : Quality::kStateless;
}

void ReadMobility(Json object, Pod& pod) {
  const Json metadata = object["metadata"];
  const Json controller = FindController(metadata);
  Mobility mobility{.owner = controller["uid"].String()};
  if (mobility.owner.empty() || mobility.owner.size() > kMaxNameBytes) return;
  const Json annotations = metadata["annotations"];
  const absl::string_view ensemble = annotations[kEnsembleAnnotation].Text();
  // No pod can pass itself off as a workload of another namespace.
  if (!ensemble.empty() && absl::StartsWith(ensemble, absl::StrCat(pod.space, "/"))) {
    mobility.ensemble = std::string(ensemble);
    mobility.workload = annotations[kWorkloadAnnotation].String();
    mobility.revision = annotations[kRevisionAnnotation].String();
    const size_t longest = std::max({ensemble.size(), mobility.workload.size(), mobility.revision.size()});
    if (mobility.workload.empty() || longest > kMaxNameBytes) return;
    pod.copy = std::make_shared<Copy>(ReadCopy(object));
  } else {
    const absl::string_view version = controller["apiVersion"].Text();
    const absl::string_view kind = controller["kind"].Text();
    mobility.of_job = version == "batch/v1" && kind == "Job";
    if ((!mobility.of_job && !KeepsReplicas(version, kind)) || IsPinnedByLabel(metadata["labels"])) return;
    mobility.movable = metadata["labels"][kMovableLabel].Text() == "true";
  }
  pod.mobility = std::make_shared<Mobility>(std::move(mobility));
}

bool ToleratesEviction(Json job) {
  const auto is_disruption = [](Json it) {
    return it["type"].Text() == "DisruptionTarget" && it["status"].Text() == "True";
  };
  // The first rule that matches decides, and an evicted pod may end with any exit code.
  for (const Json rule : job["spec"]["podFailurePolicy"]["rules"].Items()) {
    if (rule["action"].Text() != "Ignore") return false;
    if (std::ranges::any_of(rule["onPodConditions"].Items(), is_disruption)) return true;
  }
  return false;
}

bool AreWithinLimits(const Constraints& rules) {
  Measure measure;
  measure.AddList(rules.node_selector, kMaxLabels);
  measure.AddAll(rules.node_affinity, kMaxConstraintParts);
  measure.AddList(rules.tolerations, kMaxLabels);
  measure.AddList(rules.node_requirements);
  measure.AddList(rules.affinity);
  measure.AddList(rules.anti_affinity);
  measure.AddList(rules.spread);
  measure.AddList(rules.preferred_nodes);
  measure.AddList(rules.preferred_neighbours);
  measure.AddList(rules.preferred_spread);
  return measure.within_limits();
}

}  // namespace berth::k8shim
