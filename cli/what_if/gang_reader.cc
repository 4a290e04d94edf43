#include "cli/what_if/gang_reader.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace berth::cli {

using k8shim::PodGroupKind;

GangReader::GangReader(const k8shim::Cache& cache)
    : gangs_(cache, *this),
      task_groups_(cache, gangs_),
      plugin_groups_(PodGroupKind::kSchedulerPlugins, gangs_, subscriptions_, [](const std::string&) {}),
      volcano_groups_(PodGroupKind::kVolcano, gangs_, subscriptions_, [](const std::string&) {}),
      spark_(install_, [](const k8shim::Gang&) { return std::nullopt; }, [](const k8shim::Pod&) { return false; }) {
  subscriptions_.StartWith([this](k8shim::Subscription kind) { pod_group_kinds_.push_back(std::move(kind)); });
  for (const k8shim::Dialect* dialect :
       std::vector<const k8shim::Dialect*>{&sized_, &task_groups_, &plugin_groups_, &volcano_groups_, &spark_}) {
    gangs_.AddDialect(*dialect);
  }
}

bool GangReader::AddPodGroup(const Manifest& manifest, const std::string& space) {
  if (manifest.kind() != "PodGroup") return false;
  const std::string metadata = Edited(manifest.object["metadata"], {{"namespace", JsonString(space)}});
  return SetPodGroup(Answer(Edited(manifest.object, {{"metadata", metadata}})).root());
}

bool GangReader::SetPodGroup(Json object) {
  for (const k8shim::Subscription& kind : pod_group_kinds_) {
    if (kind.path == absl::StrCat("/apis/", object["apiVersion"].Text(), "/podgroups")) return kind.set(object);
  }
  return false;
}

void GangReader::Complete(Connection& connection, Notes& notes) {
  std::vector<std::string> missing;
  for (const auto& [id, gang] : gangs_.all()) {
    if (gang.dialect == &spark_) notes.Add("Spark jobs are packed and ordered as they are without an install.yml.");
    for (const auto& [dialect, kind] : {std::pair(&plugin_groups_, PodGroupKind::kSchedulerPlugins),
                                        std::pair(&volcano_groups_, PodGroupKind::kVolcano)}) {
      if (gang.dialect != dialect || dialect->Find(id) != nullptr) continue;
      missing.push_back(absl::StrCat(absl::StripSuffix(k8shim::PodGroupsPath(kind), "/podgroups"),
                                     ApiPath({"namespaces", gang.space, "podgroups", gang.name})));
    }
  }
  for (const std::string& path : missing) {
    if (const absl::StatusOr<std::string> group = connection.Api({.path = path}); group.ok()) {
      SetPodGroup(Answer(*group).root());
    } else if (!absl::IsNotFound(group.status())) {
      notes.Add(absl::StrCat("PodGroups that are not in the files cannot be read: ", group.status().message()));
    }
  }
}

}  // namespace berth::cli
