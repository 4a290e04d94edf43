#include "k8shim/volumes/progress.h"

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/volumes/needs.h"

namespace berth::k8shim {
namespace {

using enum Progress::Stage;

constexpr absl::Duration kTimeout = absl::Seconds(15);

// For an object that does not show the choice. Any version after the one that our write replaced did, at some time.
Progress NotShown(const std::string& version, const std::optional<std::string>& replaced_version, std::string undone) {
  if (!replaced_version) return {.stage = kUnwritten, .version = version};
  return *replaced_version == version ? Progress() : Progress{kFailed, std::move(undone)};
}

}  // namespace

Progress FindProgress(const Storage& storage, const Choice& choice, const Node& node,
                      const std::optional<std::string>& replaced_version) {
  const Claim* claim = storage.claims.Find(choice.claim);
  if (claim == nullptr || claim->uid != choice.claim_uid) return {kFailed, "is gone"};
  if (!claim->defect.empty()) return {kFailed, claim->defect};
  if (!claim->volume.empty()) {
    const Volume* volume = storage.volumes.Find(claim->volume);
    if (!claim->bound || volume == nullptr) return {};
    if (IsInReach(storage, *volume, node)) return {kBound};
    return {kFailed,
            absl::StrCat("was bound to the volume ", volume->id, ", which node ", node.name, " does not reach")};
  }
  if (choice.volume.empty()) {
    if (claim->selected_node == node.name) return {};
    if (!claim->selected_node.empty())
      return {kFailed, absl::StrCat("is being provisioned for node ", claim->selected_node)};
    return NotShown(claim->resource_version, replaced_version,
                    absl::StrCat("could not be provisioned for node ", node.name));
  }
  std::string lost = absl::StrCat("did not get the volume ", choice.volume);
  const Volume* volume = storage.volumes.Find(choice.volume);
  if (volume == nullptr || !(volume->is_free() || volume->IsMeantFor(*claim))) return {kFailed, std::move(lost)};
  if (volume->claim_uid == claim->uid) return {};
  return NotShown(volume->resource_version, replaced_version, std::move(lost));
}

ApiRequest ChoiceRequest(const Storage& storage, const Choice& choice) {
  const Claim& claim = *storage.claims.Find(choice.claim);
  ApiRequest request{.verb = Verb::kMergePatch, .timeout = kTimeout};
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("resourceVersion");
  if (choice.volume.empty()) {
    request.path = ApiPath({"api", "v1", "namespaces", claim.space, "persistentvolumeclaims", claim.name});
    json.String(claim.resource_version);
    json.Key("annotations").BeginObject().Key(kSelectedNodeAnnotation).String(choice.node).EndObject().EndObject();
  } else {
    const Volume& volume = *storage.volumes.Find(choice.volume);
    request.path = ApiPath({"api", "v1", "persistentvolumes", volume.id});
    json.String(volume.resource_version);
    // This lets the controller free the volume again if the claim gets another. One that a user set aside stays so.
    if (volume.claim.empty()) {
      json.Key("annotations").BeginObject().Key("pv.kubernetes.io/bound-by-controller").String("yes").EndObject();
    }
    json.EndObject().Key("spec").BeginObject().Key("claimRef").BeginObject();
    json.Key("apiVersion").String("v1").Key("kind").String("PersistentVolumeClaim");
    json.Key("namespace").String(claim.space).Key("name").String(claim.name).Key("uid").String(claim.uid);
    json.EndObject().EndObject();
  }
  request.body = json.EndObject().Take();
  return request;
}

}  // namespace berth::k8shim
