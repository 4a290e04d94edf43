#include "k8shim/translate/pod_volumes.h"

#include <algorithm>
#include <array>
#include <functional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "common/utf8.h"

namespace berth::k8shim {
namespace {

constexpr std::array<InTreePlugin, 5> kPlugins = {{
    {"kubernetes.io/aws-ebs", "awsElasticBlockStore", "volumeID", "ebs.csi.aws.com", "topology.ebs.csi.aws.com/zone"},
    {"kubernetes.io/gce-pd", "gcePersistentDisk", "pdName", "pd.csi.storage.gke.io", "topology.gke.io/zone"},
    {"kubernetes.io/cinder", "cinder", "volumeID", "cinder.csi.openstack.org",
     "topology.cinder.csi.openstack.org/zone"},
    {"kubernetes.io/azure-disk", "azureDisk", "diskURI", "disk.csi.azure.com", ""},
    {"kubernetes.io/portworx-volume", "portworxVolume", "volumeID", "pxd.portworx.com", ""},
}};

Token DiskToken(std::string name, bool shared) {
  return {.name = FitName(std::move(name)), .use = shared ? Token::Use::kShared : Token::Use::kExclusiveOnNode};
}

// The disks that two pods of one node cannot both mount, unless both only read.
void ReadDisk(Json volume, std::vector<Token>& tokens) {
  if (const Json gce = volume["gcePersistentDisk"]; gce.present()) {
    tokens.push_back(DiskToken(absl::StrCat("GCE disk ", gce["pdName"].Text()), gce["readOnly"].Bool()));
  } else if (const Json ebs = volume["awsElasticBlockStore"]; ebs.present()) {
    tokens.push_back(DiskToken(absl::StrCat("EBS volume ", ebs["volumeID"].Text()), false));
  } else if (const Json iscsi = volume["iscsi"]; iscsi.present()) {
    tokens.push_back(DiskToken(absl::StrCat("iSCSI target ", iscsi["iqn"].Text()), iscsi["readOnly"].Bool()));
  } else if (const Json rbd = volume["rbd"]; rbd.present()) {
    // One monitor in common means the same cluster.
    for (const Json monitor : rbd["monitors"].Items()) {
      tokens.push_back(
          DiskToken(absl::StrCat("RBD image ", rbd["pool"].Text(), "/", rbd["image"].Text(), " at ", monitor.Text()),
                    rbd["readOnly"].Bool()));
    }
  }
}

}  // namespace

const InTreePlugin* FindPluginOf(Json volume) {
  const auto* plugin =
      std::ranges::find_if(kPlugins, [&](const InTreePlugin& it) { return volume[it.source].present(); });
  return plugin == kPlugins.end() ? nullptr : plugin;
}

const InTreePlugin* FindPluginNamed(absl::string_view name) {
  const auto* plugin = std::ranges::find(kPlugins, name, &InTreePlugin::name);
  return plugin == kPlugins.end() ? nullptr : plugin;
}

std::string FitName(std::string text) {
  constexpr size_t kRoomForHash = 32;
  if (text.size() <= kMaxNameBytes) return text;
  return absl::StrCat(RepairUtf8(text.substr(0, kMaxNameBytes - kRoomForHash)), "...",
                      absl::Hex(std::hash<std::string>()(text)));
}

std::string AttachPool(absl::string_view driver) { return FitName(absl::StrCat("volumes of ", driver)); }

Token AttachToken(absl::string_view driver, absl::string_view handle) {
  return {.name = FitName(absl::StrCat("volume ", handle)), .pool = AttachPool(driver)};
}

Token AttachToken(const InTreePlugin& plugin, Json volume) {
  absl::string_view id = volume[plugin.source][plugin.id_field].Text();
  // The driver knows "aws://zone/vol-1" as "vol-1".
  if (id.substr(0, 6) == "aws://") id.remove_prefix(id.rfind('/') + 1);
  return AttachToken(plugin.driver, id);
}

void ReadPodVolumes(Json spec, Pod& pod, std::vector<Token>& tokens) {
  absl::flat_hash_map<std::string, size_t> places;
  // The spec's order is kept, since it decides which of two equal claims picks a volume first.
  const auto use = [&](const std::string& name, bool ephemeral) {
    const auto [place, added] = places.try_emplace(name, pod.claims.size());
    if (added) pod.claims.push_back({name, ephemeral});
    // Of two uses of one claim the ephemeral counts, since it asks for more.
    pod.claims[place->second].ephemeral |= ephemeral;
  };
  for (const Json volume : spec["volumes"].Items()) {
    if (const Json claim = volume["persistentVolumeClaim"]; claim.present()) {
      use(claim["claimName"].String(), false);
    } else if (volume["ephemeral"].present()) {
      use(absl::StrCat(pod.name, "-", volume["name"].Text()), true);
    } else {
      ReadDisk(volume, tokens);
      if (const InTreePlugin* plugin = FindPluginOf(volume)) tokens.push_back(AttachToken(*plugin, volume));
    }
  }
}

}  // namespace berth::k8shim
