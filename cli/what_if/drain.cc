#include "absl/strings/str_cat.h"
#include "cli/what_if/draft.h"
#include "cli/what_if/listing.h"

namespace berth::cli {
namespace {

absl::string_view ControllerOf(Json metadata) {
  for (const Json owner : metadata["ownerReferences"].Items()) {
    if (owner["controller"].Bool()) return owner["kind"].Text();
  }
  return "";
}

// The core keeps only some rules of a pod that runs, so it is read again as if it waited.
void AddReplacement(Draft& draft, Json object) {
  const Json metadata = object["metadata"];
  const absl::string_view controller = ControllerOf(metadata);
  if (controller == "DaemonSet" || metadata["annotations"]["kubernetes.io/config.mirror"].present()) {
    draft.question.add_staying_ids(metadata["uid"].String());
    return;
  }
  const k8shim::PodPtr pod =
      draft.ReadPod(Answer(Edited(object, {{"spec", Edited(object["spec"], {{"nodeName", ""}})}})).root());
  if (pod == nullptr) return;
  if (controller.empty())
    draft.notes.Add("Some of the drained pods have no controller. Nothing makes them again unless you do.");
  k8shim::VolumeTracker::Waiting waiting = {.obstacle = pod->obstacle};
  if (waiting.obstacle == nullptr) waiting = draft.claims.AsWaiting(pod);
  if (waiting.obstacle != nullptr) {
    draft.notes.Add(
        absl::StrCat("Not all rules of ", pod->space, "/", pod->name, " count: ", waiting.obstacle->message));
  }
  v1::Ask& replacement = *draft.question.add_replacements();
  replacement.set_id(pod->uid);
  replacement.set_namespace_(pod->space);
  replacement.set_shape_id(draft.ShapeId((waiting.pod != nullptr ? waiting.pod : pod)->shape));
}

}  // namespace

void AddDrain(Draft& draft, const std::string& node) {
  draft.question.add_drain_nodes(node);
  const absl::Status listed =
      ForEachObject(draft.connection, "/api/v1/pods", {{"fieldSelector", "spec.nodeName=" + node}},
                    [&](Json object) { AddReplacement(draft, object); });
  if (listed.ok()) return;
  draft.notes.Add(absl::StrCat("The drained pods cannot be read: ", listed.message()));
}

}  // namespace berth::cli
