#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// What a pod's own spec says about its volumes, and the names under which the core counts them. Pure functions.
namespace berth::k8shim {

// A volume plugin whose work a CSI driver has taken over.
struct InTreePlugin {
  absl::string_view name;
  absl::string_view source;    // Its field in a pod's volume or a PersistentVolume's spec.
  absl::string_view id_field;  // Within the source.
  absl::string_view driver;
  absl::string_view zone_key;  // The driver's own label for zones, if it replaces the usual one.
};

// Null if there is none.
const InTreePlugin* FindPluginOf(Json volume);
const InTreePlugin* FindPluginNamed(absl::string_view name);

// Text within the core's limit for a name. Different texts stay different.
std::string FitName(std::string text);

std::string AttachPool(absl::string_view driver);
// Takes one of a node's places for the driver's volumes.
Token AttachToken(absl::string_view driver, absl::string_view handle);
Token AttachToken(const InTreePlugin& plugin, Json volume);

// Adds the pod's claims to `pod`, whose name must be set, and its inline disks to `tokens`.
void ReadPodVolumes(Json spec, Pod& pod, std::vector<Token>& tokens);

}  // namespace berth::k8shim
