#pragma once

#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/check.h"
#include "common/json_writer.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim {

using Annotations = std::map<std::string, std::string>;

// `more` holds further members of the metadata.
inline TestPod Annotated(const std::string& name, const Annotations& annotations, const std::string& node = "",
                         const std::string& more = "") {
  JsonWriter json;
  json.BeginObject();
  for (const auto& [key, value] : annotations) json.Key(key).String(value);
  return {.name = name,
          .node = node,
          .metadata = absl::StrCat(R"("annotations": )", json.EndObject().Take(), more.empty() ? "" : ",", more)};
}

// Of the gang "ns/Gang/g". If it is bound, the gang started at 7.
inline TestPod Member(const std::string& name, int size, const std::string& node = "", const std::string& more = "") {
  return Annotated(
      name, {{"berth.dev/gang", "g"}, {"berth.dev/gang-size", absl::StrCat(size)}, {"berth.dev/bound-gang-start", "7"}},
      node, more);
}

// A Rig with the node n1, whose test also plays the optional watches.
class GangRig : protected Rig {
 protected:
  static constexpr const char* kVolcano = "/apis/scheduling.volcano.sh/v1beta1/podgroups";
  static constexpr const char* kPlugins = "/apis/scheduling.x-k8s.io/v1alpha1/podgroups";
  static constexpr const char* kFinished = "/api/v1/pods";
  static constexpr const char* kStandIns = "/api/v1/podsberth.dev/stand-in";

  explicit GangRig(GangOptions options = {})
      : Rig({.max_inflight_bindings = 8, .status_writes_per_second = 100, .gangs = std::move(options)}) {
    shim().parts().subscriptions.StartWith([this](Subscription subscription) {
      std::string name = subscription.path + subscription.label_selector;
      watches_[std::move(name)] = std::move(subscription);
    });
    ShowNode(TestNode("n1", 8));
  }

  Subscription& Watch(const std::string& name) { return watches_.at(name); }

  // Single quotes stand for double ones.
  void ShowIn(const std::string& watch, const std::string& object) {
    const JsonDocument document(absl::StrReplaceAll(object, {{"'", "\""}}));
    Check(document.root().present(), "a test object is valid JSON");
    Watch(watch).set(document.root());
    Advance({});
  }

  void Finish(TestPod pod, const std::string& phase = "Succeeded") {
    pod.status = absl::StrCat(R"("phase": ")", phase, "\"");
    Show(pod);
    ShowIn(kFinished, pod.ToJson());
  }

  // The reason and message that the shim holds the pod back with. Empty if it does not.
  std::string Obstacle(const std::string& uid) {
    const auto obstacle = shim().parts().gangs.ObstacleOf(*shim().cache().FindPod(uid));
    return obstacle == nullptr ? "" : absl::StrCat(obstacle->reason, ": ", obstacle->message);
  }

  // As the next stream hears of it.
  v1::Gang Declared() {
    Disconnect();
    Heard();
    Connect();
    const v1::Update update = Heard();
    Told();
    Check(update.gangs_size() == 1, "one gang is declared");
    return update.gangs(0);
  }

 private:
  std::map<std::string, Subscription> watches_;
};

}  // namespace berth::k8shim
