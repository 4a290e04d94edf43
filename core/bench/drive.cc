// Drives a fresh berth-core over gRPC as a shim would, and prints how many asks it placed in how long.
#include <chrono>
#include <cstdio>
#include <deque>
#include <optional>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/flags.h"
#include "core/bench/conversation.h"
#include "core/bench/workload.h"

ABSL_FLAG(std::string, core, "127.0.0.1:9090", "The core's gRPC address.");
ABSL_FLAG(int, nodes, 5000, "How many nodes to declare.");
ABSL_FLAG(int, asks, 100'000, "How many asks to place. They come in 8 sizes, and up to 40 fit on a node.");
ABSL_FLAG(int, applications, 200, "How many applications share the asks.");
ABSL_FLAG(int, namespaces, 20, "How many namespaces, and so queues, share the applications.");
ABSL_FLAG(bool, queue_tree, false,
          "Configure 1,000 queues, three levels deep and with guarantees and maximums, in place of one per namespace.");
ABSL_FLAG(
    std::string, rules, "none",
    "What each application's asks carry: none; required (host anti-affinity and zone spread); preferred (the same "
    "as preferences, and a preferred zone); own (required, and a size and an anti-affinity term of each ask's own).");
ABSL_FLAG(std::vector<std::string>, settings, {}, "Settings for the core, such as event.trackingEnabled=false.");
ABSL_FLAG(bool, gangs, false, "Make each application's asks one gang.");
ABSL_FLAG(int, impossible_gangs, 0, "How many gangs that cannot fit are declared beforehand, of as many shapes.");
ABSL_FLAG(int, blocked_gangs, 0, "The same for gangs that would fit if their nodes were not in use.");
ABSL_FLAG(bool, churn, false,
          "Release every ask once it is placed, so that room is freed all the time, and add the node that waiting "
          "gangs want.");
ABSL_FLAG(int, running, 0, "How many foreign allocations, with labels of their own, are on the nodes beforehand.");
ABSL_FLAG(int, recovered, 0,
          "How many allocations of the applications are on the nodes beforehand, as after a restart.");
ABSL_FLAG(bool, turnover, false,
          "Once all asks are placed, keep replacing the oldest by new ones, as fast as they are placed, until killed.");

namespace berth {
namespace {

using workload::kItemsPerMessage;

constexpr const char* kHostKey = "kubernetes.io/hostname";
constexpr const char* kZoneKey = "topology.kubernetes.io/zone";

std::string NamespaceOf(int application) { return workload::NamespaceOf(application, absl::GetFlag(FLAGS_namespaces)); }

void WriteSize(workload::Size size, google::protobuf::Map<std::string, std::string>& out) {
  out.insert({{"cpu", absl::StrCat(size.millicores, "m")},
              {"memory", absl::StrCat(size.mebibytes, "Mi")},
              {"pods", absl::StrCat(size.pods)}});
}

void AddNode(int index, v1::Update& update) {
  v1::Node& node = *update.add_nodes();
  node.set_name(workload::NodeName(index));
  WriteSize(workload::kNodeSize, *node.mutable_capacity());
  node.mutable_labels()->insert({{kHostKey, node.name()}, {kZoneKey, workload::ZoneOf(index)}});
}

void AddApplication(int index, v1::Update& update) {
  v1::Application& application = *update.add_applications();
  application.set_id(workload::ApplicationName(index));
  application.set_namespace_(NamespaceOf(index));
  application.set_queue(workload::QueueOf(index));
}

void Require(const std::string& key, const std::string& value, v1::Requirement& out) {
  out.set_key(key);
  out.add_values(value);
}

template <typename Rule>
void Aim(const std::string& key, const std::string& value, const char* topology_key, Rule& rule) {
  Require(key, value, *rule.mutable_selector()->add_requirements());
  rule.set_topology_key(topology_key);
}

void WriteRules(const std::string& rules, int application, v1::Constraints& out) {
  const std::string name = workload::ApplicationName(application);
  if (rules != "preferred") {
    Aim("app", name, kHostKey, *out.add_anti_affinity());
    Aim("app", name, kZoneKey, *out.add_spread());
    return;
  }
  v1::Preferences& preferences = *out.mutable_preferences();
  v1::Preferences::Nodes& nodes = *preferences.add_nodes();
  nodes.set_weight(50);
  Require(kZoneKey, workload::ZoneOf(application), *nodes.mutable_term()->add_labels());
  v1::Preferences::Neighbours& neighbours = *preferences.add_neighbours();
  neighbours.set_weight(-100);
  Aim("app", name, kHostKey, *neighbours.mutable_term());
  Aim("app", name, kZoneKey, *preferences.add_spread());
}

void AddShape(int application, v1::Update& update) {
  v1::Shape& shape = *update.add_shapes();
  shape.set_id(1 + application);
  WriteSize(workload::AskSize(application), *shape.mutable_resources());
  const std::string rules = absl::GetFlag(FLAGS_rules);
  if (rules != "none") WriteRules(rules, application, *shape.mutable_constraints());
}

void MakeUnlikeAnyOther(int index, int application, v1::Ask& ask) {
  workload::Size size = workload::AskSize(application);
  size.millicores += index % 100;
  size.mebibytes += index / 100 % 100;
  WriteSize(size, *ask.mutable_resources());
  WriteRules("required", application, *ask.mutable_constraints());
  Aim("pod", ask.name(), kHostKey, *ask.mutable_constraints()->add_anti_affinity());
  ask.mutable_labels()->insert({"pod", ask.name()});
  ask.clear_shape_id();
}

void AddRunning(int index, v1::Update& update) {
  v1::Allocation& allocation = *update.add_allocations();
  allocation.set_id(absl::StrCat("running-", index));
  allocation.set_node(workload::NodeName(index % absl::GetFlag(FLAGS_nodes)));
  allocation.set_namespace_(NamespaceOf(index));
  allocation.mutable_labels()->insert({{"app", absl::StrCat("service-", index / 50)}, {"pod", allocation.id()}});
}

void AddAsk(int index, v1::Update& update) {
  const int application = index % absl::GetFlag(FLAGS_applications);
  v1::Ask& ask = *update.add_asks();
  ask.set_id(workload::AskId(index));
  ask.set_application(workload::ApplicationName(application));
  ask.set_shape_id(1 + application);
  ask.set_name(workload::PodName(application, index));
  ask.set_namespace_(NamespaceOf(application));
  ask.mutable_labels()->insert({{"app", ask.application()}, {"role", "executor"}});
  if (absl::GetFlag(FLAGS_gangs)) ask.set_gang(ask.application());
  if (absl::GetFlag(FLAGS_rules) == "own") MakeUnlikeAnyOther(index, application, ask);
}

void AddRecovered(int index, v1::Update& update) {
  const int application = index % absl::GetFlag(FLAGS_applications);
  v1::Allocation& allocation = *update.add_allocations();
  allocation.set_id(workload::AskId(-1 - index));
  allocation.set_application(workload::ApplicationName(application));
  allocation.set_shape_id(1 + application);
  allocation.set_node(workload::NodeName(index / workload::kSizes % absl::GetFlag(FLAGS_nodes)));
  allocation.set_name(workload::PodName(application, index));
  allocation.set_namespace_(NamespaceOf(application));
  allocation.mutable_labels()->insert({{"app", allocation.application()}, {"role", "executor"}});
}

void AddGang(int application, v1::Update& update) {
  v1::Gang& gang = *update.add_gangs();
  gang.set_id(workload::ApplicationName(application));
  gang.set_application(gang.id());
  gang.add_groups()->set_min(absl::GetFlag(FLAGS_asks) / absl::GetFlag(FLAGS_applications));
}

// The only node with accelerators, which has half of them in use.
void AddAcceleratorNode(v1::Update& update) {
  v1::Node& node = *update.add_nodes();
  node.set_name("accelerators");
  node.mutable_capacity()->insert({{"accelerator", "64"}, {"memory", "1Ti"}});
  v1::Allocation& allocation = *update.add_allocations();
  allocation.set_id("training");
  allocation.set_application(workload::ApplicationName(0));
  allocation.set_node(node.name());
  allocation.mutable_resources()->insert({"accelerator", "32"});
}

// It is ahead of the asks in their queue.
void AddWaitingGang(int index, v1::Update& update) {
  v1::Gang& gang = *update.add_gangs();
  gang.set_id(absl::StrCat("waiting-", index));
  gang.set_namespace_(NamespaceOf(index));
  gang.set_priority(1);
  gang.mutable_preemption()->set_never_preempts(true);
  v1::GangGroup& group = *gang.add_groups();
  group.set_min(index < absl::GetFlag(FLAGS_impossible_gangs) ? 100 : 50);
  group.mutable_resources()->insert({{"accelerator", "1"}, {"memory", absl::StrCat(1024 + index, "Mi")}});
}

std::deque<v1::Update> MakeSnapshot() {
  std::deque<v1::Update> updates(1);
  updates.back().mutable_hello()->set_epoch(1);
  updates.back().mutable_hello()->set_shim("drive");
  // Or the core would place everything before it heard of a release.
  if (absl::GetFlag(FLAGS_churn)) updates.back().mutable_hello()->set_max_unconfirmed(kItemsPerMessage);
  if (absl::GetFlag(FLAGS_queue_tree)) updates.back().mutable_configuration()->set_queues_yaml(workload::QueueTree());
  for (const std::string& setting : absl::GetFlag(FLAGS_settings)) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(setting, '=');
    (*updates.back().mutable_configuration()->mutable_settings())[parts.first] = parts.second;
  }
  const auto add = [&](int count, const auto& add_item) {
    for (int i = 0; i < count; ++i) add_item(i, i % kItemsPerMessage == 0 ? updates.emplace_back() : updates.back());
  };
  add(absl::GetFlag(FLAGS_nodes), AddNode);
  add(absl::GetFlag(FLAGS_running), AddRunning);
  add(absl::GetFlag(FLAGS_applications), AddApplication);
  add(absl::GetFlag(FLAGS_applications), AddShape);
  add(absl::GetFlag(FLAGS_recovered), AddRecovered);
  if (absl::GetFlag(FLAGS_gangs)) add(absl::GetFlag(FLAGS_applications), AddGang);
  if (absl::GetFlag(FLAGS_churn)) AddAcceleratorNode(updates.back());
  add(absl::GetFlag(FLAGS_impossible_gangs) + absl::GetFlag(FLAGS_blocked_gangs), AddWaitingGang);
  add(absl::GetFlag(FLAGS_asks), AddAsk);
  updates.back().set_snapshot_complete(true);
  return updates;
}

// Keeps the cluster at its size, and a few messages' worth of asks under way so that the core is never idle.
class Turnover {
 public:
  void Answer(const v1::Decisions& decisions, v1::Update& answer) {
    for (const v1::Placement& placement : decisions.placements()) running_.push_back(placement.ask_id());
    placed_ += decisions.placements_size();
    for (; std::ssize(running_) > size_; running_.pop_front()) answer.add_releases(std::move(running_.front()));
    while (placed_ >= size_ && asked_ < placed_ + (4 * kItemsPerMessage)) AddAsk(asked_++, answer);
  }

 private:
  const int size_ = absl::GetFlag(FLAGS_asks);
  int asked_ = size_;
  int placed_ = 0;
  std::deque<std::string> running_;
};

int Drive() {
  const std::deque<v1::Update> snapshot = MakeSnapshot();
  const auto start = std::chrono::steady_clock::now();
  int placed = 0;
  std::optional<Turnover> turnover;
  if (absl::GetFlag(FLAGS_turnover)) turnover.emplace();
  const auto answer = [&](const v1::Decisions& decisions, v1::Update& reply) {
    if (absl::GetFlag(FLAGS_churn)) {
      for (const v1::Placement& placement : decisions.placements()) reply.add_releases(placement.ask_id());
    }
    placed += decisions.placements_size();
    if (turnover) turnover->Answer(decisions, reply);
    return (turnover || placed < absl::GetFlag(FLAGS_asks)) &&
           decisions.waiting_size() + decisions.rejections_size() == 0;
  };
  const std::string error = Converse(absl::GetFlag(FLAGS_core), snapshot, answer);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (!error.empty() || placed != absl::GetFlag(FLAGS_asks)) {
    absl::FPrintF(stderr, "placed %d of %d asks. %s\n", placed, absl::GetFlag(FLAGS_asks), error);
    return 1;
  }
  absl::PrintF("{\"placements\":%d,\"seconds\":%.4f}\n", placed, elapsed.count());
  return 0;
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "drive measures a fresh berth-core over gRPC.");
  const std::string rules = absl::GetFlag(FLAGS_rules);
  if (rules != "none" && rules != "required" && rules != "preferred" && rules != "own") {
    absl::FPrintF(stderr, "--rules must be none, required, preferred or own\n");
    return 2;
  }
  return berth::Drive();
}
