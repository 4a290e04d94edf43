#include "k8shim/gangs/node_guard.h"

#include <functional>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/json_writer.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {

NodeGuard::NodeGuard(const Cache& cache, Lane& lane, Timers& timers, bool enabled)
    : cache_(cache),
      enabled_(enabled),
      writer_(lane, timers, "change a node's protection from scale-down", std::bind_front(&NodeGuard::Compose, this)) {}

void NodeGuard::OnNodeChanged(const std::string& name) {
  const Node* node = cache_.FindNode(name);
  if (node != nullptr && (groups_with_slots_.contains(name) || FindLabel(node->guards, kGuardRecord) != nullptr)) {
    writer_.Touch(name, kDelay);
  }
}

void NodeGuard::OnStatus(const Gang& gang, const GangStatus& before) {
  Count(gang.status, 1);
  Count(before, -1);
}

void NodeGuard::Count(const GangStatus& status, int sign) {
  if (!enabled_) return;
  for (const auto& [name, group] : status.groups) {
    for (const auto& [node, slots] : group.slots) {
      const auto [entry, added] = groups_with_slots_.try_emplace(node);
      const bool emptied = (entry->second += sign) == 0;
      if (emptied) groups_with_slots_.erase(entry);
      if (added || emptied) writer_.Touch(node, kDelay);
    }
  }
}

std::optional<KeyedWriter::Write> NodeGuard::Compose(const std::string& name) const {
  const Node* node = cache_.FindNode(name);
  if (node == nullptr) return std::nullopt;
  const std::string* record = FindLabel(node->guards, kGuardRecord);
  std::set<std::string> ours;
  if (record != nullptr) ours = absl::StrSplit(*record, ',', absl::SkipEmpty());
  const bool wanted = groups_with_slots_.contains(name);
  bool changed = !wanted && record != nullptr;

  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(node->uid).Key("annotations").BeginObject();
  for (const char* key : kScaleDownGuards) {
    if (!wanted && ours.contains(key)) json.Key(key).Null();
    if (wanted && FindLabel(node->guards, key) == nullptr) {
      json.Key(key).String("true");
      ours.insert(key);
      changed = true;
    }
  }
  if (!changed) return std::nullopt;
  if (wanted) {
    json.Key(kGuardRecord).String(absl::StrJoin(ours, ","));
  } else {
    json.Key(kGuardRecord).Null();
  }
  return KeyedWriter::Write{{.verb = Verb::kMergePatch,
                             .path = ApiPath({"api", "v1", "nodes", name}),
                             .body = json.EndObject().EndObject().EndObject().Take()}};
}

}  // namespace berth::k8shim
