#include "cli/what_if/workloads.h"

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace berth::cli {
namespace {

struct Kind {
  absl::string_view name;
  absl::string_view api_version;
  absl::string_view plural;
  absl::string_view owner;  // The kind that controls the pods.
};

constexpr std::array<Kind, 6> kKinds = {{{"Pod", "v1", "", ""},
                                         {"Job", "batch/v1", "jobs", "Job"},
                                         {"CronJob", "batch/v1", "cronjobs", "Job"},
                                         {"Deployment", "apps/v1", "deployments", "ReplicaSet"},
                                         {"ReplicaSet", "apps/v1", "replicasets", "ReplicaSet"},
                                         {"StatefulSet", "apps/v1", "statefulsets", "StatefulSet"}}};

// Stands for what a controller would make up, such as a template's hash.
constexpr const char* kMadeUp = "what-if";

absl::StatusOr<int64_t> ReadCount(Json spec, absl::string_view field, int64_t otherwise) {
  const Json value = spec[field];
  if (!value.present()) return otherwise;
  if (int32_t count = 0; !value.is_string() && absl::SimpleAtoi(value.Literal(), &count) && count >= 0) return count;
  return absl::InvalidArgumentError(absl::StrCat(field, " must be a whole number without quotes, and not negative"));
}

absl::StatusOr<int64_t> CountPods(const Kind& kind, Json spec) {
  if (kind.owner.empty()) return 1;
  if (kind.owner != "Job") return ReadCount(spec, "replicas", 1);
  absl::StatusOr<int64_t> parallelism = ReadCount(spec, "parallelism", 1);
  if (!parallelism.ok()) return parallelism;
  absl::StatusOr<int64_t> completions = ReadCount(spec, "completions", *parallelism);
  if (!completions.ok()) return completions;
  return std::min(*parallelism, *completions);
}

// With the labels and the owner that the controller would add, since rules and applications go by them.
std::string PodMetadata(const Kind& kind, const Workload& workload, Json given) {
  const std::string owner = kind.name == kind.owner ? workload.name : absl::StrCat(workload.name, "-", kMadeUp);
  std::map<std::string, std::string> labels;
  if (kind.name == "Deployment") labels["pod-template-hash"] = JsonString(kMadeUp);
  if (kind.owner == "Job") labels["job-name"] = labels["batch.kubernetes.io/job-name"] = JsonString(workload.name);
  std::string owners = given["ownerReferences"].is_array() ? given["ownerReferences"].Literal() : "";
  if (!kind.owner.empty()) {
    owners = absl::StrCat(R"([{"controller":true,"apiVersion":")", kind.api_version, R"(","kind":")", kind.owner,
                          R"(","name":)", JsonString(owner), R"(,"uid":)",
                          JsonString(absl::StrCat(kMadeUp, "-", kind.name, "-", workload.name)), "}]");
  }
  return Edited({}, {{"generateName", JsonString(workload.name + "-")},
                     {"namespace", JsonString(workload.space)},
                     {"labels", Edited(given["labels"], labels)},
                     {"annotations", Edited(given["annotations"], {})},
                     {"ownerReferences", owners}});
}

// Mounts may name the claims that a StatefulSet makes, so a volume that asks nothing of the node stands for each.
std::string PodSpec(Json given, Json claim_templates) {
  std::vector<std::string> volumes;
  for (const Json volume : given["volumes"].Items()) volumes.push_back(Edited(volume, {}));
  for (const Json claim : claim_templates.Items())
    volumes.push_back(Edited({}, {{"name", JsonString(claim["metadata"]["name"].Text())}, {"emptyDir", "{}"}}));
  return Edited(given, {{"schedulingGates", ""}, {"volumes", JsonArray(volumes)}});
}

absl::Status CheckPod(Json pod) {
  if (pod["spec"]["containers"].Items().empty()) return absl::InvalidArgumentError("its pod has no containers");
  if (!pod["spec"]["nodeName"].Text().empty())
    return absl::InvalidArgumentError("its pod has a nodeName, so no scheduler would place it");
  for (const char* field : {"labels", "annotations"}) {
    for (const auto& [key, value] : pod["metadata"][field].Members()) {
      if (value.present() && !value.is_string())
        return absl::InvalidArgumentError(
            absl::StrCat("in its pod's ", field, ", the value of ", key, " needs quotes"));
    }
  }
  return absl::OkStatus();
}

void NoteAssumptions(const std::string& title, Json spec, Json pod_spec, Notes& notes) {
  if (spec["suspend"].Bool()) notes.Add(title + " is suspended. This is the answer for when it is resumed.");
  if (!pod_spec["schedulingGates"].Items().empty())
    notes.Add(title + " has scheduling gates. This is the answer for when they are lifted.");
  if (!spec["volumeClaimTemplates"].Items().empty())
    notes.Add("The claims that " + title + " would make are taken to suit every node.");
  if (const absl::string_view scheduler = pod_spec["schedulerName"].Text(); scheduler != "berth") {
    notes.Add(absl::StrCat(title, " is for ", scheduler.empty() ? "default-scheduler" : scheduler,
                           ". The answer holds only if Berth schedules under that name."));
  }
}

}  // namespace

std::string Workload::PodName(int64_t index) const {
  return collection.empty() ? name : absl::StrCat(name, "-", index);
}

absl::StatusOr<std::optional<Workload>> ReadWorkload(const Manifest& manifest, const std::string& space, Notes& notes) {
  const auto kind = std::ranges::find_if(kKinds, [&](const Kind& each) {
    return each.name == manifest.kind() && each.api_version == manifest.object["apiVersion"].Text();
  });
  if (kind == kKinds.end()) return std::nullopt;
  absl::string_view name = manifest.name();
  if (name.empty()) name = absl::StripSuffix(manifest.object["metadata"]["generateName"].Text(), "-");
  if (name.empty())
    return absl::InvalidArgumentError(absl::StrCat(manifest.source, ": the ", kind->name, " has no name"));
  Workload workload{.title = absl::StrCat(kind->name, " ", name), .space = space, .name = std::string(name)};
  if (!kind->plural.empty())
    workload.collection = absl::StrCat("/apis/", kind->api_version, ApiPath({"namespaces", space, kind->plural}));

  const Json spec = kind->name == "CronJob" ? manifest.object["spec"]["jobTemplate"]["spec"] : manifest.object["spec"];
  const Json pod = kind->owner.empty() ? manifest.object : spec["template"];
  const absl::StatusOr<int64_t> count = CountPods(*kind, spec);
  if (const absl::Status status = count.ok() ? CheckPod(pod) : count.status(); !status.ok())
    return absl::InvalidArgumentError(absl::StrCat(manifest.source, ": ", workload.title, ": ", status.message()));
  workload.count = *count;
  workload.pod =
      absl::StrCat(R"({"apiVersion":"v1","kind":"Pod","metadata":)", PodMetadata(*kind, workload, pod["metadata"]),
                   R"(,"spec":)", PodSpec(pod["spec"], spec["volumeClaimTemplates"]), "}");
  NoteAssumptions(workload.title, spec, pod["spec"], notes);
  if (workload.count == 0) notes.Add(workload.title + " asks for no pods.");
  return workload;
}

}  // namespace berth::cli
