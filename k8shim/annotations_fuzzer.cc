#include <map>

#include "absl/strings/str_split.h"
#include "common/check.h"
#include "common/fuzzing/target.h"
#include "common/json_writer.h"
#include "k8shim/gangs/task_groups.h"
#include "k8shim/spark/job.h"
#include "k8shim/swm/last_pods.h"
#include "k8shim/translate/namespaces.h"
#include "k8shim/translate/protocol.h"
#include "k8shim/translate/read.h"
#include "k8shim/translate/rules.h"

namespace berth {
namespace {

std::string ObjectWith(const std::map<std::string, std::string>& marks, const char* node) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject();
  for (const char* key : {"name", "namespace", "uid"}) json.Key(key).String("x");
  for (const char* key : {"labels", "annotations"}) {
    json.Key(key).BeginObject();
    for (const auto& [name, value] : marks) json.Key(name).String(value);
    json.EndObject();
  }
  json.EndObject().Key("spec").BeginObject().Key("schedulerName").String("berth").Key("nodeName").String(node);
  return json.EndObject().EndObject().Take();
}

}  // namespace

// Each line is KEY=VALUE, and becomes both a label and an annotation.
void Fuzz(absl::string_view input) {
  std::map<std::string, std::string> marks;
  for (const absl::string_view line : absl::StrSplit(input, '\n')) {
    const std::pair<std::string, std::string> mark = absl::StrSplit(line, absl::MaxSplits('=', 1));
    marks.insert(mark);
    k8shim::ReadTaskGroups(mark.second).IgnoreError();
    k8shim::GangSpec gang;
    ApplyPolicyParameters(mark.second, gang);
    k8shim::swm::ToText(k8shim::swm::ReadLastPods(mark.second));
  }
  for (const char* node : {"", "n1"}) {
    const k8shim::JsonDocument object(ObjectWith(marks, node));
    const std::optional<k8shim::Pod> pod = ReadPod(object.root(), {"berth"});
    Check(pod && pod->membership, "no annotation hides a pod");
    ToApplication(*pod->membership, "x", 0, ReadNamespace(object.root()).hints.get());
    k8shim::spark::ReadJob(ReadLabels(object.root()["metadata"]["annotations"])).IgnoreError();
  }
}

}  // namespace berth
