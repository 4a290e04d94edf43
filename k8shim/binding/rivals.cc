#include "k8shim/binding/rivals.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {
namespace {

bool HoldsPorts(const PodPtr& pod) { return pod != nullptr && pod->bound() && !pod->shape->constraints.ports.empty(); }

}  // namespace

void Rivals::OnPodChanged(const PodPtr& before, const PodPtr& after, bool foreseen) {
  if (HoldsPorts(before)) {
    std::vector<PodPtr>& holders = port_holders_[before->node];
    std::erase(holders, before);
    if (holders.empty()) port_holders_.erase(before->node);
  }
  if (HoldsPorts(after)) port_holders_[after->node].push_back(after);

  const bool was_bound = before != nullptr && before->bound();
  const bool was_listed = was_bound && std::erase(surprises_, before) > 0;
  if (after == nullptr || !after->bound()) return;
  const bool surprises = was_bound ? was_listed || before->labels != after->labels : !foreseen;
  if (!surprises) return;
  if (surprises_.size() == kMaxSurprises) surprises_.erase(surprises_.begin());
  surprises_.push_back(after);
}

std::string Rivals::FindObjection(const Pod& pod, const Node& node) const {
  for (const Port& port : pod.shape->constraints.ports) {
    const auto holders = port_holders_.find(node.name);
    if (holders == port_holders_.end()) break;
    for (const PodPtr& holder : holders->second) {
      if (std::ranges::any_of(holder->shape->constraints.ports, [&](const Port& it) { return Conflict(it, port); })) {
        return absl::StrCat("port ", port.number, "/", port.protocol, " of node ", node.name, " is in use");
      }
    }
  }
  for (const PodPtr& rival : surprises_) {
    if (Repels(pod, *rival, node, rival->node) || Repels(*rival, pod, node, rival->node)) {
      return absl::StrCat("anti-affinity keeps it away from pod ", rival->space, "/", rival->name);
    }
  }
  return "";
}

bool Rivals::Repels(const Pod& owner, const Pod& other, const Node& node, const std::string& rivals_node) const {
  return std::ranges::any_of(owner.shape->constraints.anti_affinity, [&](const PodTerm& term) {
    if (!Matches(term, owner, other, term.namespace_selector ? cache_.FindNamespaceLabels(other.space) : nullptr)) {
      return false;
    }
    const Node* far = cache_.FindNode(rivals_node);
    const std::string* here = FindLabel(node.labels, term.topology_key);
    const std::string* there = far == nullptr ? nullptr : FindLabel(far->labels, term.topology_key);
    return here != nullptr && there != nullptr && *here == *there;
  });
}

}  // namespace berth::k8shim
