#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "k8shim/testing/rig.h"
#include "k8shim/volumes/read.h"

namespace berth::k8shim {

// A rig with the nodes n1 and n2 in zone a and n3 in zone b, and the WaitForFirstConsumer classes "local", which has no
// provisioner, and "csi". Objects are given as members of their parts, in JSON with single quotes, which come before
// the defaults and so override them.
class VolumeRig : public ::testing::Test, protected Rig {
 protected:
  struct Parts {
    std::string spec;
    std::string metadata;
    std::string status;
  };

  VolumeRig() {
    for (const std::string name : {"n1", "n2", "n3"}) {
      Node node = TestNode(name, 8);
      node.labels = {{"kubernetes.io/hostname", name}, {"topology.kubernetes.io/zone", name == "n3" ? "b" : "a"}};
      ShowNode(node);
    }
    ShowClass("local", "'provisioner': 'kubernetes.io/no-provisioner'");
    ShowClass("csi", "'provisioner': 'csi.io'");
  }

  Storage& storage() { return shim().storage(); }

  template <typename Item>
  void Put(Table<Item>& table, Item (*read)(Json), const std::string& json) {
    const JsonDocument document(absl::StrReplaceAll(json, {{"'", "\""}}));
    ASSERT_TRUE(document.root().present()) << json;
    table.Set(read(document.root()));
    Advance({});
  }

  void ShowClass(const std::string& name, const std::string& members) {
    Put(storage().classes, ReadStorageClass,
        "{'metadata': {'name': '" + name + "'}, " + members + ", 'volumeBindingMode': 'WaitForFirstConsumer'}");
  }

  void ShowClaim(const std::string& name, const std::string& storage_class, const Parts& parts = {}) {
    Put(storage().claims, ReadClaim,
        Object(parts, "'namespace': 'ns', 'uid': 'C', 'name': '" + name + "'",
               "'resources': {'requests': {'storage': '2Gi'}}, 'storageClassName': '" + storage_class + "'"));
  }

  void ShowBoundClaim(const std::string& name, const std::string& volume) {
    ShowClaim(name, "",
              {"'volumeName': '" + volume + "'", "'annotations': {'pv.kubernetes.io/bind-completed': 'yes'}"});
  }

  void ShowVolume(const std::string& name, const Parts& parts = {}) {
    Put(storage().volumes, ReadVolume,
        Object(parts, "'name': '" + name + "'", "'capacity': {'storage': '2Gi'}, 'storageClassName': 'local'"));
  }

  static std::string Affinity(const std::string& key, const std::string& value) {
    return "'nodeAffinity': {'required': {'nodeSelectorTerms': [{'matchExpressions': [{'key': '" + key +
           "', 'operator': 'In', 'values': ['" + value + "']}]}]}}";
  }
  static std::string On(const std::string& node) { return Affinity("kubernetes.io/hostname", node); }
  static std::string For(const std::string& claim, const std::string& uid = "C") {
    return "'claimRef': {'namespace': 'ns', 'name': '" + claim + "', 'uid': '" + uid + "'}";
  }
  static Parts Selected(const std::string& node) {
    return {.metadata = "'annotations': {'volume.kubernetes.io/selected-node': '" + node + "'}"};
  }

  static TestPod User(const std::string& name, const std::vector<std::string>& claims, const std::string& node = "") {
    const auto volume = [](std::string* text, const std::string& claim) {
      absl::StrAppend(text, R"({"persistentVolumeClaim": {"claimName": ")", claim, R"("}})");
    };
    return {.name = name, .node = node, .spec = R"("volumes": [)" + absl::StrJoin(claims, ",", volume) + "]"};
  }

 private:
  std::string Object(const Parts& parts, const std::string& metadata, const std::string& spec) {
    const auto first = [](const std::string& members) { return members.empty() ? "" : members + ","; };
    return absl::StrCat("{'metadata': {", first(parts.metadata), metadata, ", 'resourceVersion': '", ++version_,
                        "'}, 'spec': {", first(parts.spec), spec, ", 'accessModes': ['ReadWriteOnce']}, 'status': {",
                        first(parts.status), "'phase': 'Available'}}");
  }

  int version_ = 0;
};

}  // namespace berth::k8shim
