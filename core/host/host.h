#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"
#include "core/engine/partition.h"

namespace berth {

// The far end of a partition's stream. The host calls it on the engine's thread.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual void Send(Decisions decisions) = 0;
  // While this is false the partition decides nothing, so that a slow reader cannot fill the core's memory.
  [[nodiscard]] virtual bool CanSend() const = 0;
  // The partition has done all that it can for now.
  virtual void OnIdle() = 0;
  // Another stream took the partition. The peer is already detached.
  virtual void OnReplaced(absl::Status reason) = 0;
};

// Holds the partitions, joins each to its one stream, and gives them turns to work. For the engine's thread only.
class Host {
 public:
  static constexpr size_t kMaxPartitions = 256;

  explicit Host(NodeOrder order) : order_(std::move(order)) {}

  // Creates the partition if need be. The peer must stay alive until it is detached or replaced.
  absl::Status Attach(const std::string& name, const Session& session, Peer& peer);
  // Does nothing unless the peer is the attached one.
  void Detach(const std::string& name, const Peer& peer);
  // For the attached peer. `out` holds rejections that the peer has made itself.
  void Apply(const std::string& name, Batch batch, Decisions out, Nanos now);

  // Gives each partition one slice. Returns when to call again if no input comes first: `now` if work remains.
  Nanos Work(Nanos now);

  // Null if there is none. A partition is never removed.
  [[nodiscard]] const Partition* Find(const std::string& name) const;

 private:
  struct Hosted {
    Partition partition;
    Peer* peer = nullptr;
  };

  NodeOrder order_;
  std::map<std::string, Hosted> partitions_;
};

}  // namespace berth
