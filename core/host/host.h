#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"
#include "core/engine/partition.h"
#include "core/host/config_sources.h"
#include "eventsvc/service.h"

namespace berth {

namespace journal {
class Recorder;
}

// The far end of a partition's stream. The host calls it on the engine's thread.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual void Send(Decisions decisions) = 0;
  // While this is false the partition decides nothing, so that a slow reader cannot fill the core's memory.
  [[nodiscard]] virtual bool CanSend() const = 0;
  // After each of the partition's turns, for a peer with deadlines of its own. Returns the next.
  virtual Nanos OnTurn(Nanos /*now*/) { return kNever; }
  // The partition has done all that it can for now.
  virtual void OnIdle() = 0;
  // Another stream took the partition. The peer is already detached.
  virtual void OnReplaced(absl::Status reason) = 0;
};

// Holds the partitions, joins each to its one stream, and gives them turns to work. For the engine's thread only.
class Host {
 public:
  static constexpr size_t kMaxPartitions = 256;

  struct Hosted {
    Partition partition;
    ConfigSources sources;
    Peer* peer = nullptr;
    Nanos create_time = 0;
    std::string name;
  };

  // The history and the journal, if there are any, must outlive this.
  explicit Host(PartitionOptions options, events::Service* history = nullptr, journal::Recorder* journal = nullptr)
      : options_(options), history_(history), journal_(journal), recording_(history != nullptr) {}

  // From now on the file governs every partition, and those that it names exist.
  void SetConfigFile(const std::shared_ptr<const Config>& file, Nanos now);

  // Creates the partition if need be. The peer must stay alive until it is detached or replaced.
  absl::Status Attach(const std::string& name, const Session& session, Peer& peer, Nanos now);
  // Does nothing unless the peer is the attached one.
  void Detach(const std::string& name, const Peer& peer);
  // These two are for the attached peer. The decisions that follow from a batch go to its Send, possibly at once.
  ConfigurationResult Configure(const std::string& name, ShimConfiguration offered, Nanos now);
  void Apply(const std::string& name, Batch batch, Nanos now);

  // Gives each partition one slice. Returns when to call again if no input comes first: `now` if work remains.
  Nanos Work(Nanos now);

  // The time of the latest input or work, for those that are not told it.
  void SetNow(Nanos now) { now_ = now; }
  [[nodiscard]] Nanos now() const { return now_; }
  // Null if there is none. A partition is never removed.
  [[nodiscard]] const Partition* Find(const std::string& name) const;
  [[nodiscard]] const std::map<std::string, Hosted>& partitions() const { return partitions_; }
  // Null if the core has none.
  [[nodiscard]] const std::shared_ptr<const Config>& config_file() const { return file_; }
  [[nodiscard]] const journal::Recorder* journal() const { return journal_; }

 private:
  // Null if there are too many.
  Hosted* FindOrAdd(const std::string& name, Nanos now);

  void Flush(Hosted& hosted, Nanos now);
  void BeginSegmentIfDue(Nanos now);
  // Makes the partition run what its sources say.
  void Synchronize(Hosted& hosted, Nanos now);
  // The history is one for all partitions, and takes the settings of "default", or else of the first that has any.
  void ConfigureHistory();
  void Note(const Hosted& hosted, events::Change change, events::Detail detail, absl::string_view message, Nanos now);

  PartitionOptions options_;
  events::Service* history_;
  journal::Recorder* journal_;
  bool recording_;
  Nanos now_ = 0;
  std::shared_ptr<const Config> file_;
  std::map<std::string, Hosted> partitions_;
};

}  // namespace berth
