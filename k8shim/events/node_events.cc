#include "k8shim/events/node_events.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/quantity.h"

namespace berth::k8shim {
namespace {

Event Warning(const Node& node, const char* reason, std::string note) {
  return {.kind = "Node",
          .name = node.name,
          .uid = node.uid,
          .warning = true,
          .action = "Scheduling",
          .reason = reason,
          .note = std::move(note)};
}

std::string Describe(const Ledger::Excess& excess) {
  const auto used = static_cast<int64_t>(std::min<__int128>(excess.used, INT64_MAX));
  return absl::StrCat("Its pods request ", FormatAmount(excess.resource, used), " of ", excess.resource, ", but only ",
                      FormatAmount(excess.resource, excess.limit),
                      " is allocatable. Berth places no pod here that needs ", excess.resource,
                      " until there is room.");
}

}  // namespace

void NodeEvents::Review(const std::string& name) {
  const Node* node = cache_.FindNode(name);
  if (node == nullptr) {
    told_.erase(name);
  } else if (!cache_.usage().FindExcess(name, node->allocatable)) {
    if (const auto told = told_.find(name); told != told_.end()) told->second.overfilled = false;
  } else if (Told& told = told_[name];
             !std::exchange(told.overfilled, true) && !told.queued && timers_.Now() >= told.quiet_until) {
    told.queued = true;
    writer_.Await(EventWriter::Rank::kNotice, [this, name] { WarnOverfilled(name); });
  }
}

void NodeEvents::OnRejected(const std::string& name, const std::string& reason) {
  const Node* node = cache_.FindNode(name);
  if (node == nullptr || std::exchange(told_[name].rejection, reason) == reason) return;
  writer_.Post(Warning(*node, "NodeRejected", absl::StrCat("Berth places no pod on this node: ", reason)));
}

void NodeEvents::WarnOverfilled(const std::string& name) {
  const auto told = told_.find(name);
  if (told != told_.end() && std::exchange(told->second.queued, false)) {
    const Node& node = *cache_.FindNode(name);
    if (const auto excess = cache_.usage().FindExcess(name, node.allocatable)) {
      told->second.quiet_until = timers_.Now() + kQuietFor;
      writer_.Create(Warning(node, "NodeOverfilled", Describe(*excess)), timers_.WallTime());
      return;
    }
  }
  writer_.NoteOutdated();
}

}  // namespace berth::k8shim
