#include "k8shim/dry_run/held_disruptions.h"

namespace berth::k8shim {

void HeldDisruptions::OnReservation(const std::string& uid, const std::string& node) {
  const auto found = held_.find(uid);
  if (!node.empty()) {
    if (found != held_.end() && found->second.node != node) Drop(uid);
    Held& held = held_[uid];
    held.node = node;
    held.loss = 0;
  } else if (found != held_.end()) {
    found->second.loss = ++last_loss_;
    timers_.After(kGrace, [this, uid, loss = last_loss_] {
      if (const auto held = held_.find(uid); held != held_.end() && held->second.loss == loss) Drop(uid);
    });
  }
}

void HeldDisruptions::Drop(const std::string& preemptor) {
  const auto entry = held_.extract(preemptor);
  if (!entry) return;
  for (const uint64_t id : entry.mapped().ids) spare_(id);
}

void HeldDisruptions::DropWhere(absl::FunctionRef<bool(const std::string& preemptor)> is_over) {
  std::vector<std::string> over;
  for (const auto& [preemptor, held] : held_) {
    if (is_over(preemptor)) over.push_back(preemptor);
  }
  for (const std::string& preemptor : over) Drop(preemptor);
}

}  // namespace berth::k8shim
