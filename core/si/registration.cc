#include "core/si/registration.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/logging.h"
#include "common/utf8.h"
#include "core/config/parse.h"
#include "core/si/si_partition.h"

namespace berth {
namespace {

// The lowest epoch keeps out streams without one, and yields to every shim.
constexpr Session kSession{.epoch = 1, .wants_application_updates = true};

// berth.v1 has no way to ask for application updates.
bool IsShimSession(const Session& session) {
  return session.epoch != 0 && !session.wants_application_updates && !session.dry_run;
}

bool Lists(const Config& config, const std::string& name) {
  return std::ranges::find(config.partitions, name, &PartitionConfig::name) != config.partitions.end();
}

std::string ReasonOf(const absl::Status& status) { return RepairUtf8(status.message()); }

}  // namespace

// The peer of one partition.
class Registration::Hold final : public Peer {
 public:
  Hold(Registration& registration, std::string name) : registration_(registration), name_(std::move(name)) {}

  // Makes the partition an empty one that runs the registration's configuration.
  absl::Status Reset(Nanos now) {
    Host& host = registration_.host_;
    // Nobody is told about the end of what was there before.
    partition_.reset();
    if (absl::Status attached = host.Attach(name_, kSession, *this, now); !attached.ok()) return attached;
    ShimConfiguration offered = registration_.offered_;
    if (!Lists(*registration_.config_, name_)) offered.text.clear();
    host.Configure(name_, std::move(offered), now);
    host.Apply(name_, {.snapshot_complete = true}, now);
    partition_.emplace(host, name_, registration_.rm_id_, registration_.out_);
    return absl::OkStatus();
  }

  SiPartition* partition() { return partition_ ? &*partition_ : nullptr; }

  void Send(Decisions decisions) override {
    if (!partition_) return;
    partition_->Hear(decisions);
    // What a request causes is delivered after its last item, in batches.
    if (!registration_.applying_) registration_.listener_.OnProgress();
  }

  [[nodiscard]] bool CanSend() const override { return registration_.listener_.CanSend(); }
  Nanos OnTurn(Nanos now) override {
    if (!partition_) return kNever;
    if (partition_->NextDeadline() <= now) {
      partition_->AdvanceJobs(now);
      registration_.listener_.OnProgress();
    }
    return partition_->NextDeadline();
  }

  void OnIdle() override { registration_.listener_.OnProgress(); }

  void OnReplaced(absl::Status /*reason*/) override {
    registration_.LetGo();
    registration_.listener_.OnEnded(absl::AbortedError(absl::StrCat(
        "the registration of \"", registration_.rm_id_, "\" has ended: a berth.v1 shim took over partition ", name_)));
  }

 private:
  Registration& registration_;
  std::string name_;
  std::optional<SiPartition> partition_;
};

absl::StatusOr<std::unique_ptr<Registration>> Registration::Prepare(
    Host& host, Listener& listener, const si::v1::RegisterResourceManagerRequest& request) {
  ItemReader reader;
  reader.Name("rmID", request.rmid());
  if (!reader.ok()) return absl::InvalidArgumentError(reader.problem());
  absl::StatusOr<std::shared_ptr<const Config>> config = ParseConfig(request.config());
  if (!config.ok()) return absl::InvalidArgumentError(absl::StrCat("config: ", config.status().message()));
  auto registration = std::make_unique<Registration>(host, listener, request, *std::move(config));
  size_t partitions = host.partitions().size();
  for (const std::string& name : registration->FirstPartitions()) {
    if (absl::Status free = registration->CheckNoShimOwns(name); !free.ok()) return free;
    if (host.Find(name) == nullptr) ++partitions;
  }
  if (partitions > Host::kMaxPartitions) {
    return absl::ResourceExhaustedError(
        absl::StrCat("config: the core would have more than ", Host::kMaxPartitions, " partitions"));
  }
  return registration;
}

Registration::Registration(Host& host, Listener& listener, const si::v1::RegisterResourceManagerRequest& request,
                           std::shared_ptr<const Config> config)
    : host_(host),
      listener_(listener),
      rm_id_(request.rmid()),
      prefix_(absl::StrCat("[", rm_id_, "]")),
      offered_{.text = request.config(), .settings = {request.extraconfig().begin(), request.extraconfig().end()}},
      config_(std::move(config)) {}

Registration::~Registration() { LetGo(); }

std::vector<std::string> Registration::FirstPartitions() const {
  std::vector<std::string> names = {"default"};
  if (host_.config_file()) return names;
  for (const PartitionConfig& partition : config_->partitions) {
    if (partition.name != "default") names.push_back(partition.name);
  }
  return names;
}

absl::Status Registration::CheckNoShimOwns(const std::string& name) const {
  const Partition* partition = host_.Find(name);
  if (partition == nullptr || !IsShimSession(partition->session())) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("partition ", name, ": a berth.v1 shim owns it"));
}

absl::Status Registration::Take(const std::string& name, Nanos now) {
  if (absl::Status free = CheckNoShimOwns(name); !free.ok()) return free;
  auto hold = std::make_unique<Hold>(*this, name);
  absl::Status reset = hold->Reset(now);
  if (reset.ok()) holds_[name] = std::move(hold);
  return reset;
}

absl::Status Registration::Begin(Nanos now) {
  for (const std::string& name : FirstPartitions()) {
    if (absl::Status taken = Take(name, now); !taken.ok()) return taken;
  }
  for (const std::string& warning : config_->warnings) LogWarning("si.v1: config: %s", warning);
  if (host_.config_file() && !config_->built_in) LogWarning("si.v1: --config overrides the registration's config");
  return absl::OkStatus();
}

void Registration::Discard(Nanos now) {
  // Only a shim's partition refuses, and that one is no longer ours to empty.
  for (const auto& [name, hold] : holds_) {
    if (CheckNoShimOwns(name).ok()) hold->Reset(now).IgnoreError();
  }
  LetGo();
}

void Registration::LetGo() {
  for (const auto& [name, hold] : holds_) host_.Detach(name, *hold);
}

bool Registration::HasWork() const {
  return std::ranges::any_of(holds_, [&](const auto& hold) { return host_.Find(hold.first)->HasWork(host_.now()); });
}

absl::StatusOr<SiPartition*> Registration::Find(absl::string_view wire_name, Nanos now) {
  absl::string_view bare = wire_name.empty() ? "default" : wire_name;
  absl::ConsumePrefix(&bare, prefix_);
  const std::string name(bare);
  const bool is_listed = Lists(host_.config_file() ? *host_.config_file() : *config_, name);
  // A partition that a reloaded file has dropped still has to hear of releases.
  const bool is_in_use = holds_.contains(name) &&
                         host_.Find(name)->state().nodes.size() + host_.Find(name)->state().applications.size() > 0;
  if (!is_listed && !is_in_use)
    return absl::NotFoundError(absl::StrCat("unknown partition \"", Shorten(wire_name), "\""));
  if (!holds_.contains(name)) {
    if (absl::Status taken = Take(name, now); !taken.ok()) return taken;
  }
  return holds_.at(name)->partition();
}

void Registration::Apply(const si::v1::NodeRequest& request, Nanos now) {
  applying_ = true;
  for (const si::v1::NodeInfo& node : request.nodes()) {
    const absl::StatusOr<SiPartition*> partition = Find(PartitionNameOf(node), now);
    const bool creates = node.action() == si::v1::NodeInfo::CREATE || node.action() == si::v1::NodeInfo::CREATE_DRAIN;
    if (!partition.ok() && !creates) continue;
    const absl::Status status = partition.ok() ? (*partition)->UpdateNode(node, now) : partition.status();
    if (status.ok()) continue;
    si::v1::RejectedNode rejected;
    rejected.set_nodeid(Shorten(node.nodeid()));
    rejected.set_reason(ReasonOf(status));
    out_.nodes.Add(si::v1::NodeResponse::kRejectedFieldNumber, rejected);
  }
  applying_ = false;
}

void Registration::Apply(const si::v1::ApplicationRequest& request, Nanos now) {
  applying_ = true;
  for (const si::v1::AddApplicationRequest& application : request.new_()) {
    const absl::StatusOr<SiPartition*> partition = Find(application.partitionname(), now);
    const absl::Status status = partition.ok() ? (*partition)->AddApplication(application, now) : partition.status();
    if (status.ok()) continue;
    si::v1::RejectedApplication rejected;
    rejected.set_applicationid(Shorten(application.applicationid()));
    rejected.set_reason(ReasonOf(status));
    out_.applications.Add(si::v1::ApplicationResponse::kRejectedFieldNumber, rejected);
  }
  for (const si::v1::RemoveApplicationRequest& removal : request.remove()) {
    const absl::StatusOr<SiPartition*> partition = Find(removal.partitionname(), now);
    if (partition.ok()) (*partition)->RemoveApplication(removal.applicationid(), now);
  }
  applying_ = false;
}

void Registration::Apply(const si::v1::AllocationRequest& request, Nanos now) {
  applying_ = true;
  for (const si::v1::Allocation& allocation : request.allocations()) {
    const absl::StatusOr<SiPartition*> partition = Find(allocation.partitionname(), now);
    const absl::Status status = partition.ok() ? (*partition)->UpdateAllocation(allocation, now) : partition.status();
    if (status.ok()) continue;
    si::v1::RejectedAllocation rejected;
    rejected.set_allocationkey(Shorten(allocation.allocationkey()));
    rejected.set_applicationid(Shorten(allocation.applicationid()));
    rejected.set_reason(ReasonOf(status));
    out_.allocations.Add(si::v1::AllocationResponse::kRejectedAllocationsFieldNumber, rejected);
  }
  for (const si::v1::AllocationRelease& release : request.releases().allocationstorelease()) {
    const absl::StatusOr<SiPartition*> partition = Find(release.partitionname(), now);
    if (partition.ok()) (*partition)->Release(release, now);
  }
  applying_ = false;
}

}  // namespace berth
