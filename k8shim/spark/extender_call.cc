#include "k8shim/spark/extender_call.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "common/json_writer.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim::spark {
namespace {

// Versions of kube-scheduler differ in the case of these keys.
Json Field(Json object, absl::string_view name) {
  for (const auto& [key, value] : object.Members()) {
    if (absl::EqualsIgnoreCase(key, name)) return value;
  }
  return {};
}

std::string WriteResult(const Answer& answer, const std::vector<std::string>& failed, absl::string_view error) {
  JsonWriter json;
  json.BeginObject().Key("Nodes").Null().Key("NodeNames");
  if (answer.node.empty()) {
    json.Null().Key("FailedNodes").BeginObject();
    for (const std::string& node : failed) json.Key(node).String(answer.refusal);
    json.EndObject();
  } else {
    json.BeginArray().String(answer.node).EndArray().Key("FailedNodes").Null();
  }
  return json.Key("FailedAndUnresolvableNodes").Null().Key("Error").String(error).EndObject().Take();
}

}  // namespace

absl::StatusOr<Call> ReadCall(absl::string_view body) {
  const JsonDocument document(body);
  const Json pod = Field(document.root(), "Pod");
  if (!pod.is_object()) return absl::InvalidArgumentError("the body must be a JSON object with a Pod");
  const Json names = Field(document.root(), "NodeNames");
  if (!names.is_array()) {
    return absl::FailedPreconditionError("the call has no NodeNames: set nodeCacheCapable to true for this extender");
  }
  Call call{.uid = pod["metadata"]["uid"].String(),
            .scheduler = pod["spec"]["schedulerName"].String(),
            .role = pod["metadata"]["labels"][kSparkRoleLabel].String()};
  for (const Json name : names.Items()) {
    if (name.Text().empty()) return absl::InvalidArgumentError("NodeNames must be a list of names");
    call.nodes.push_back(name.String());
  }
  std::ranges::sort(call.nodes);
  call.nodes.erase(std::ranges::unique(call.nodes).begin(), call.nodes.end());
  return call;
}

std::string WriteAnswer(const Answer& answer, const std::vector<std::string>& offered) {
  return WriteResult(answer, offered, "");
}

std::string WriteError(absl::string_view message) { return WriteResult({}, {}, message); }

}  // namespace berth::k8shim::spark
