#include "core/host/host.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace berth {

absl::Status Host::Attach(const std::string& name, const Session& session, Peer& peer) {
  auto found = partitions_.find(name);
  if (found == partitions_.end()) {
    if (partitions_.size() >= kMaxPartitions) {
      return absl::ResourceExhaustedError(
          absl::StrCat("partition ", name, ": the core already has ", kMaxPartitions, " partitions"));
    }
    found = partitions_.emplace(name, Hosted{Partition(order_)}).first;
  }
  if (const absl::Status opened = found->second.partition.Open(session); !opened.ok()) {
    return {opened.code(), absl::StrCat("partition ", name, ": ", opened.message())};
  }
  if (Peer* replaced = std::exchange(found->second.peer, &peer)) {
    replaced->OnReplaced(
        absl::AbortedError(absl::StrCat("partition ", name, ": a stream with epoch ", session.epoch, " took over")));
  }
  return absl::OkStatus();
}

void Host::Detach(const std::string& name, const Peer& peer) {
  const auto found = partitions_.find(name);
  if (found == partitions_.end() || found->second.peer != &peer) return;
  found->second.peer = nullptr;
  found->second.partition.Close();
}

void Host::Apply(const std::string& name, Batch batch, Decisions out, Nanos now) {
  Hosted& hosted = partitions_.at(name);
  hosted.partition.Apply(std::move(batch), now, out);
  hosted.peer->Send(std::move(out));
}

Nanos Host::Work(Nanos now) {
  Nanos next = kNever;
  for (auto& [name, hosted] : partitions_) {
    if (hosted.peer == nullptr || !hosted.peer->CanSend()) continue;
    if (hosted.partition.HasWork(now)) {
      Decisions decisions;
      hosted.partition.Work(now, decisions);
      hosted.peer->Send(std::move(decisions));
    }
    if (hosted.partition.HasWork(now)) {
      next = now;
    } else {
      hosted.peer->OnIdle();
      next = std::min(next, hosted.partition.NextDeadline());
    }
  }
  return next;
}

const Partition* Host::Find(const std::string& name) const {
  const auto found = partitions_.find(name);
  return found == partitions_.end() ? nullptr : &found->second.partition;
}

}  // namespace berth
