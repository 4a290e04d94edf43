#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "k8shim/swm/last_pods.h"
#include "k8shim/swm/plan.h"
#include "k8shim/swm/roster.h"

// All that one look at an ensemble has found. Its pointers last only as long as that look.
namespace berth::k8shim::swm {

// Keeps an Application from being as its spec says.
struct Trouble {
  const char* type = "";  // Of its condition.
  std::string text;
};

struct Workload {
  const Member* member = nullptr;
  const WorkloadSpec* spec = nullptr;
  PodPtr shaped;               // Its prototype, with what its volumes add.
  std::string live_objection;  // Why it stays put although it asks to be moved live.
  bool moving = false;
  bool stranded = false;              // It stays put, since its pod could not be proven to have stopped.
  std::vector<const OwnedPod*> pods;  // The oldest first.
  const OwnedPod* active = nullptr;   // The one that does its work, or is about to.
  LastPod* last = nullptr;
  Plan::Workload plan;
  std::optional<Trouble> trouble;

  [[nodiscard]] const migration::Blueprint& blueprint() const { return spec->blueprint; }
  [[nodiscard]] bool done() const { return !last->succeeded.empty(); }
  [[nodiscard]] bool runs() const { return active != nullptr && active->phase == OwnedPod::Phase::kRunning; }
  [[nodiscard]] const std::string& pod_name() const { return active != nullptr ? active->name : blueprint().name; }
  [[nodiscard]] const std::string& node() const {
    return active != nullptr && !active->node.empty() ? active->node : plan.node;
  }
};

struct Channel {
  std::string name;  // Of its Channel, its Service and its flow.
  const ChannelSpec* spec = nullptr;
  const Workload* source = nullptr;
  const Workload* target = nullptr;
  Plan::Flow plan;             // Until there is one, it has the stored route.
  bool usable = false;         // As far as a network operator is concerned.
  bool being_written = false;  // Its Channel is about to get its first status.
  int64_t stored_bandwidth = 0;
  std::optional<Trouble> trouble;

  [[nodiscard]] bool done() const { return source->done() || target->done(); }
  // An edit that asks for more than can be had leaves it with what it had.
  [[nodiscard]] int64_t held_bandwidth(bool solved) const {
    return solved && plan.served ? spec->bandwidth : std::min(spec->bandwidth, stored_bandwidth);
  }
};

struct Scene {
  std::string space;
  std::string ensemble;
  std::string name;  // Of the group, or of the one Application that has none.
  bool grouped = true;
  const Group* group = nullptr;
  absl::Time now;

  std::vector<Member> members;  // The oldest first.
  std::string wait;             // Why members without an accepted spec may not start.
  std::vector<Workload> workloads;
  std::vector<Channel> channels;
  std::string version;

  const Plan* plan = nullptr;  // The latest, which may be for another version.
  bool plan_is_fresh = false;  // It is for this version, and came on the stream that is open.
  std::string rejection;       // Why the core does not accept the ensemble.

  [[nodiscard]] bool has_work() const { return !std::ranges::all_of(workloads, &Workload::done); }
  [[nodiscard]] bool solved() const { return !has_work() || (plan != nullptr && plan->version == version); }
  [[nodiscard]] bool infeasible() const { return has_work() && solved() && plan->state == Plan::State::kUnsolved; }
  // As after a start of the shim. What the objects show is then the best that is known.
  [[nodiscard]] bool awaits_first_plan() const { return has_work() && plan == nullptr && rejection.empty(); }
};

}  // namespace berth::k8shim::swm
