#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "cli/what_if/admission.h"
#include "cli/what_if/draft.h"
#include "cli/what_if/gang_reader.h"
#include "cli/what_if/resource_quotas.h"
#include "k8shim/gangs/protocol.h"
#include "k8shim/gangs/sizes.h"
#include "k8shim/translate/namespaces.h"
#include "k8shim/translate/protocol.h"

namespace berth::cli {
namespace {

using k8shim::PodPtr;

// The core's limit, checked here before any pod is made.
constexpr int64_t kMaxPods = 10'000;
constexpr size_t kMaxPodsBytes = size_t{512} << 20;

std::string KindOf(const Manifest& manifest) {
  const absl::string_view version = manifest.object["apiVersion"].Text();
  return absl::StrCat(manifest.kind(), " (", version.empty() ? "no apiVersion" : version, ")");
}

class NewWork {
 public:
  explicit NewWork(Draft& draft) : draft_(draft), gang_reader_(draft.cache), quotas_(draft.connection, draft.notes) {}

  absl::Status Add(const Manifest& manifest, const std::string& space) {
    if (gang_reader_.AddPodGroup(manifest, space)) return absl::OkStatus();
    const absl::StatusOr<std::optional<Workload>> read = ReadWorkload(manifest, space, draft_.notes);
    if (!read.ok()) return read.status();
    if (!read->has_value()) {
      NoteLeftOut(manifest);
      return absl::OkStatus();
    }
    const Workload& workload = **read;
    if (const int64_t total = std::ssize(pods_) + std::ssize(draft_.held) + workload.count; total > kMaxPods) {
      return absl::InvalidArgumentError(absl::StrCat(manifest.source, ": with ", workload.title, " there are ", total,
                                                     " pods, which is over the limit of ", kMaxPods));
    }
    if (!manifest.name().empty() && !titles_.insert(absl::StrCat(space, "/", workload.title)).second)
      return absl::InvalidArgumentError(absl::StrCat(manifest.source, ": ", workload.title, " is given twice"));
    const absl::StatusOr<std::string> pod =
        Admit(draft_.connection, manifest, workload, draft_.manifests, draft_.notes);
    if (!pod.ok()) return pod.status();
    if ((bytes_ += pod->size() * workload.count) > kMaxPodsBytes) {
      return absl::InvalidArgumentError(absl::StrCat(manifest.source, ": with ", workload.title,
                                                     " the pods are over the limit of ", kMaxPodsBytes >> 20, " MiB"));
    }
    MakePods(workload, Answer(*pod));
    return absl::OkStatus();
  }

  absl::Status Finish() {
    if (pods_.empty()) {
      std::set<std::string> kinds;
      for (const Manifest& each : draft_.manifests) kinds.insert(KindOf(each));
      return absl::InvalidArgumentError(absl::StrCat("the files make no pods: they hold ", absl::StrJoin(kinds, ", "),
                                                     ". Pods are read from Pod (v1), Job and CronJob (batch/v1), and "
                                                     "Deployment, ReplicaSet and StatefulSet (apps/v1)"));
    }
    gang_reader_.Complete(draft_.connection, draft_.notes);
    for (const PodPtr& pod : pods_) Offer(pod);
    return absl::OkStatus();
  }

 private:
  void NoteLeftOut(const Manifest& manifest) {
    static const std::set<absl::string_view> kNoPods = {"ConfigMap",     "Namespace", "PersistentVolumeClaim",
                                                        "PriorityClass", "Role",      "RoleBinding",
                                                        "Secret",        "Service",   "ServiceAccount"};
    if (kNoPods.contains(manifest.kind())) return;
    draft_.notes.Add(absl::StrCat("Objects of the kind ", KindOf(manifest), " are left out."));
  }

  void MakePods(const Workload& workload, const Answer& admitted) {
    // A webhook may have added these, and a pod that has them does not wait for a scheduler.
    const std::string spec = Edited(admitted["spec"], {{"schedulingGates", ""}, {"nodeName", ""}});
    for (int64_t index = 0; index < workload.count; ++index) {
      // The API server has had its say on the first.
      if (std::string why = quotas_.Charge(workload.space, admitted["spec"]); !why.empty() && !pods_.empty()) {
        draft_.held.push_back({absl::StrCat("what-if-refused-", draft_.held.size()),
                               absl::StrCat(workload.space, "/", workload.PodName(index)), std::move(why)});
        continue;
      }
      const std::string metadata =
          Edited(admitted["metadata"], {{"name", JsonString(workload.PodName(index))},
                                        {"uid", absl::StrCat("\"what-if-", pods_.size(), "\"")},
                                        {"creationTimestamp", created_}});
      pods_.push_back(draft_.ReadPod(Answer(Edited({}, {{"metadata", metadata}, {"spec", spec}})).root()));
      gang_reader_.AddPod(pods_.back());
    }
  }

  // A namespace's annotations may set its queue's parent and quota.
  const k8shim::QueueHints* HintsOf(const std::string& space) {
    if (draft_.cache.FindNamespace(space) == nullptr) {
      const Manifest* own = FindManifest(draft_.manifests, "Namespace", space);
      const absl::StatusOr<std::string> found =
          own != nullptr ? own->object.Literal()
                         : draft_.connection.Api({.path = ApiPath({"api", "v1", "namespaces", space})});
      if (!found.ok())
        draft_.notes.Add(absl::StrCat("Any quota on the namespace ", space, " is missing: ", found.status().message()));
      k8shim::Namespace read = k8shim::ReadNamespace(Answer(found.value_or("{}")).root());
      read.name = space;
      draft_.cache.SetNamespace(std::move(read));
    }
    return draft_.cache.FindNamespace(space)->hints.get();
  }

  // Returns whether the application is new to the question.
  bool Declare(const k8shim::Pod& pod, const k8shim::Gang* gang) {
    if (gang != nullptr && gangs_.insert(gang->id).second) *draft_.question.add_gangs() = k8shim::ToGang(*gang, {});
    if (!applications_.insert(pod.membership->application).second) return false;
    v1::Application& application = *draft_.question.add_applications() =
        k8shim::ToApplication(*pod.membership, pod.space, pod.create_time, HintsOf(pod.space));
    if (gang != nullptr && application.queue().empty()) application.set_queue(gang->spec->queue);
    if (!pod.membership->warning.empty()) draft_.notes.Add(pod.membership->warning);
    return true;
  }

  void Offer(const PodPtr& pod) {
    const k8shim::Gangs& gangs = gang_reader_.gangs();
    k8shim::VolumeTracker::Waiting waiting = {.obstacle =
                                                  pod->obstacle != nullptr ? pod->obstacle : gangs.ObstacleOf(*pod)};
    if (waiting.obstacle == nullptr) waiting = draft_.claims.AsWaiting(pod);
    if (waiting.obstacle != nullptr) {
      draft_.held.push_back({pod->uid, absl::StrCat(pod->space, "/", pod->name), waiting.obstacle->message});
      return;
    }
    const k8shim::Standing standing = {.opted_out = draft_.cache.IsOptedOut(*pod),
                                       .originator = Declare(*pod, gangs.GangOf(*pod)),
                                       .seat = gangs.SeatOf(*pod)};
    const PodPtr asked = k8shim::WithLeastRequest(waiting.pod, gangs, draft_.cache);
    *draft_.question.add_asks() = k8shim::ToAsk(*asked, standing, draft_.ShapeId(asked->shape));
  }

  Draft& draft_;
  GangReader gang_reader_;
  ResourceQuotas quotas_;
  const std::string created_ = JsonString(absl::FormatTime(absl::RFC3339_full, absl::Now(), absl::UTCTimeZone()));
  std::vector<PodPtr> pods_;
  size_t bytes_ = 0;
  std::set<std::string> titles_;
  std::set<std::string> applications_;
  std::set<std::string> gangs_;
};

}  // namespace

absl::Status AddNewWork(Draft& draft, const std::string& chosen_namespace) {
  const absl::StatusOr<std::string> usual = draft.connection.Namespace();
  if (!usual.ok()) return usual.status();
  NewWork work(draft);
  for (const Manifest& manifest : draft.manifests) {
    const std::string own = manifest.object["metadata"]["namespace"].String();
    if (!own.empty() && !chosen_namespace.empty() && own != chosen_namespace) {
      return absl::InvalidArgumentError(
          absl::StrCat(manifest.source, ": its namespace is \"", own, "\", but -n says \"", chosen_namespace, "\""));
    }
    if (absl::Status added = work.Add(manifest, own.empty() ? *usual : own); !added.ok()) return added;
  }
  return work.Finish();
}

}  // namespace berth::cli
