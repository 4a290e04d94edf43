#include "k8shim/swm/last_pods.h"

#include "common/json_writer.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim::swm {

std::string ToText(const LastPods& pods) {
  JsonWriter json;
  json.BeginObject();
  for (const auto& [workload, last] : pods) {
    if (!last.succeeded.empty()) {
      json.Key(workload).BeginObject().Key("succeeded").String(last.succeeded).EndObject();
    } else if (!last.pod.empty()) {
      json.Key(workload).BeginObject().Key("pod").String(last.pod).Key("node").String(last.node);
      json.Key("since").Int(absl::ToUnixSeconds(last.since)).EndObject();
    }
  }
  return json.EndObject().Take();
}

LastPods ReadLastPods(absl::string_view text) {
  const JsonDocument document(text);
  LastPods pods;
  for (const auto& [workload, json] : document.root().Members()) {
    const absl::Time since = absl::FromUnixSeconds(json["since"].Int());
    pods[std::string(workload)] = {.pod = json["pod"].String(),
                                   .node = json["node"].String(),
                                   .since = since,
                                   .succeeded = json["succeeded"].String(),
                                   .last_seen = since};
  }
  return pods;
}

}  // namespace berth::k8shim::swm
