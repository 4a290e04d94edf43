#include "cli/what_if/admission.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace berth::cli {
namespace {

absl::StatusOr<std::string> DryRun(Connection& connection, std::string collection, std::string object) {
  return connection.Api({.verb = Verb::kPost,
                         .path = std::move(collection),
                         .query = {{"dryRun", "All"}, {"fieldValidation", "Strict"}},
                         .body = std::move(object)});
}

// A 403 may also be about the caller's rights, or about something that the files themselves would create first.
bool IsRefusal(const absl::Status& status, const std::vector<Manifest>& all) {
  if (absl::IsInvalidArgument(status)) return true;
  const absl::string_view message = status.message();
  if (!absl::IsPermissionDenied(status) || !absl::StrContains(message, "is forbidden") ||
      absl::StrContains(message, "cannot create resource")) {
    return false;
  }
  return std::ranges::none_of(all, [&](const Manifest& each) {
    const bool is_prerequisite =
        each.kind() == "PriorityClass" || each.kind() == "ServiceAccount" || each.kind() == "RuntimeClass";
    return is_prerequisite && absl::StrContains(message, each.name());
  });
}

std::string WithImpliedRequests(Json containers) {
  std::vector<std::string> edited;
  for (const Json container : containers.Items()) {
    const Json resources = container["resources"];
    std::map<std::string, std::string> implied;
    for (const auto& [name, limit] : resources["limits"].Members()) {
      if (!resources["requests"][name].present()) implied[std::string(name)] = JsonString(limit.Literal());
    }
    const std::string requests = Edited(resources["requests"], implied);
    edited.push_back(Edited(container, {{"resources", Edited(resources, {{"requests", requests}})}}));
  }
  return JsonArray(edited);
}

absl::StatusOr<std::string> FindPriorityClass(Connection& connection, absl::string_view name,
                                              const std::vector<Manifest>& all) {
  if (const Manifest* own = FindManifest(all, "PriorityClass", name)) return own->object.Literal();
  return connection.Api({.path = ApiPath({"apis", "scheduling.k8s.io", "v1", "priorityclasses", name})});
}

absl::StatusOr<std::string> AdmitUnaided(Connection& connection, const Workload& workload,
                                         const std::vector<Manifest>& all) {
  const Answer pod(workload.pod);
  const Json spec = pod["spec"];
  std::map<std::string, std::string> edits;
  for (const char* field : {"containers", "initContainers"}) edits[field] = WithImpliedRequests(spec[field]);
  if (const absl::string_view name = spec["priorityClassName"].Text(); !name.empty() && !spec["priority"].present()) {
    const absl::StatusOr<std::string> found = FindPriorityClass(connection, name, all);
    if (!found.ok()) {
      return absl::FailedPreconditionError(
          absl::StrCat(workload.title, " needs the PriorityClass ", name,
                       ". Add it to the file, since it cannot be read: ", found.status().message()));
    }
    const Answer priority_class(*found);
    edits["priority"] = absl::StrCat(priority_class["value"].Int());
    if (const Json policy = priority_class["preemptionPolicy"]; policy.present())
      edits["preemptionPolicy"] = JsonString(policy.Text());
  }
  return Edited(pod.root(), {{"spec", Edited(spec, edits)}});
}

}  // namespace

absl::StatusOr<std::string> Admit(Connection& connection, const Manifest& manifest, const Workload& workload,
                                  const std::vector<Manifest>& all, Notes& notes) {
  const auto refused = [&](const absl::Status& why) {
    return absl::InvalidArgumentError(
        absl::StrCat(manifest.source, ": the API server would refuse ", workload.title, ": ", why.message()));
  };
  if (!workload.collection.empty()) {
    const std::string metadata = Edited(manifest.object["metadata"], {{"resourceVersion", ""}});
    const absl::Status checked =
        DryRun(connection, workload.collection, Edited(manifest.object, {{"metadata", metadata}})).status();
    if (IsRefusal(checked, all)) return refused(checked);
  }
  absl::StatusOr<std::string> admitted =
      DryRun(connection, ApiPath({"api", "v1", "namespaces", workload.space, "pods"}), workload.pod);
  if (admitted.ok()) return admitted;
  if (IsRefusal(admitted.status(), all)) return refused(admitted.status());
  notes.Add(absl::StrCat("The API server has not checked ", workload.title,
                         ", so what LimitRanges and webhooks would add is missing: ", admitted.status().message()));
  return AdmitUnaided(connection, workload, all);
}

}  // namespace berth::cli
