#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/host/host.h"
#include "core/si/outbox.h"
#include "si/v1/si.pb.h"

namespace berth {

class SiPartition;

// A resource manager's hold on its partitions, from one RegisterResourceManager to the next. It routes requests to
// them, and collects their responses. For the engine's thread only.
class Registration {
 public:
  // Whoever delivers the responses.
  class Listener {
   public:
    virtual ~Listener() = default;

    [[nodiscard]] virtual bool CanSend() const = 0;
    // There may be new responses, or a partition may have run out of work.
    virtual void OnProgress() = 0;
    // A berth.v1 shim took a partition. The registration has let go of the others, and must be given no more requests.
    virtual void OnEnded(const absl::Status& reason) = 0;
  };

  // Checks the request and changes nothing. The host and the listener must outlive the registration.
  static absl::StatusOr<std::unique_ptr<Registration>> Prepare(Host& host, Listener& listener,
                                                               const si::v1::RegisterResourceManagerRequest& request);
  Registration(Host& host, Listener& listener, const si::v1::RegisterResourceManagerRequest& request,
               std::shared_ptr<const Config> config);
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration();

  // Takes the partitions and empties them. No other registration may hold any.
  absl::Status Begin(Nanos now);
  // Empties the partitions and lets go of them.
  void Discard(Nanos now);

  void Apply(const si::v1::NodeRequest& request, Nanos now);
  void Apply(const si::v1::ApplicationRequest& request, Nanos now);
  void Apply(const si::v1::AllocationRequest& request, Nanos now);

  [[nodiscard]] bool HasWork() const;
  [[nodiscard]] const std::string& rm_id() const { return rm_id_; }
  Outboxes& out() { return out_; }

 private:
  class Hold;

  // Those that are taken at once.
  [[nodiscard]] std::vector<std::string> FirstPartitions() const;
  [[nodiscard]] absl::Status CheckNoShimOwns(const std::string& name) const;
  absl::Status Take(const std::string& name, Nanos now);
  // By the name in a request.
  absl::StatusOr<SiPartition*> Find(absl::string_view wire_name, Nanos now);
  void LetGo();

  Host& host_;
  Listener& listener_;
  std::string rm_id_;
  std::string prefix_;
  ShimConfiguration offered_;
  std::shared_ptr<const Config> config_;  // Of the offered text.
  Outboxes out_;
  bool applying_ = false;
  std::map<std::string, std::unique_ptr<Hold>> holds_;
};

}  // namespace berth
