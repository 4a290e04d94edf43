// Runs short applications through a berth-core, and never uses a name twice. It prints the count after each twentieth.
#include <iostream>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "common/flags.h"
#include "core/bench/conversation.h"
#include "core/bench/workload.h"

ABSL_FLAG(std::string, core, "127.0.0.1:9090", "The core's gRPC address.");
ABSL_FLAG(int, applications, 10'000'000, "How many to run.");

namespace berth {
namespace {

constexpr int kNodes = 500;
constexpr int kAtOnce = 2000;
constexpr int kSamples = 20;

// With a user, a group, a label and a namespace of its own, and so a queue. Some are gangs, and some have rules.
void Submit(int index, v1::Update& update) {
  const std::string name = absl::StrCat("job-", index);
  v1::Application& application = *update.add_applications();
  application.set_id(name);
  application.set_namespace_(absl::StrCat("space-", index));
  application.set_user(absl::StrCat("user-", index));
  application.add_groups(absl::StrCat("group-", index));
  v1::Ask& ask = *update.add_asks();
  ask.set_id(name);
  ask.set_application(name);
  ask.set_namespace_(application.namespace_());
  ask.mutable_resources()->insert({{"cpu", "1"}, {"memory", absl::StrCat(1'000'000 + index)}});
  ask.mutable_labels()->insert({name, name});
  if (index % 10 == 0) {
    auto& term = *ask.mutable_constraints()->add_anti_affinity();
    term.set_topology_key("host");
    v1::Requirement& requirement = *term.mutable_selector()->add_requirements();
    requirement.set_key(name);
    requirement.add_values(name);
  } else if (index % 10 == 1) {
    ask.set_gang(name);
    v1::Gang& gang = *update.add_gangs();
    gang.set_id(name);
    gang.set_application(name);
    gang.add_groups()->set_min(1);
  }
}

int Soak(int applications) {
  std::deque<v1::Update> snapshot(1);
  snapshot.back().mutable_hello()->set_epoch(1);
  for (int i = 0; i < kNodes; ++i) {
    v1::Node& node = *snapshot.back().add_nodes();
    node.set_name(workload::NodeName(i));
    node.mutable_capacity()->insert({{"cpu", "64"}, {"memory", "256Gi"}});
    node.mutable_labels()->insert({"host", node.name()});
  }
  int submitted = 0;
  while (submitted < std::min(kAtOnce, applications)) Submit(submitted++, snapshot.back());
  snapshot.back().set_snapshot_complete(true);
  int64_t ended = 0;
  const auto answer = [&](const v1::Decisions& decisions, v1::Update& reply) {
    for (const v1::Placement& placement : decisions.placements()) {
      reply.add_removed_applications(placement.ask_id());
      if (submitted < applications) Submit(submitted++, reply);
      if (++ended * kSamples % applications < kSamples) std::cout << ended << std::endl;
    }
    return ended < applications && decisions.waiting_size() + decisions.rejections_size() == 0;
  };
  const std::string error = Converse(absl::GetFlag(FLAGS_core), snapshot, answer);
  if (error.empty() && ended == applications) return 0;
  std::cerr << "ran " << ended << " of " << applications << " applications. " << error << "\n";
  return 1;
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "drive_soak runs short applications through a berth-core.");
  return berth::Soak(absl::GetFlag(FLAGS_applications));
}
