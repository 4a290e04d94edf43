#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/moves/test_shim.h"

namespace berth {

inline WorkloadSpec Preferring(const std::string& node, const std::string& name = "a", int64_t cpus = 1,
                               Moving moving = Moving::kOverlapping) {
  return TestWorkload(name, cpus, {{node, 0.9}}, moving);
}

inline WorkloadSpec WithRelations(WorkloadSpec workload, Relations relations) {
  workload.shape = MakeShape(workload.shape->request, {}, std::move(relations));
  return workload;
}

inline AffinityTerm Beside(const std::string& name) {
  return {{.labels = {{{"name", Operator::kIn, {name}}}}}, "host"};
}

inline WorkloadSpec OnlyOn(const std::string& node, const std::string& name) {
  WorkloadSpec workload = Preferring(node, name);
  workload.shape = MakeShape(workload.shape->request, {.node_affinity = {{{.names = {{"", Operator::kIn, {node}}}}}}});
  return workload;
}

// Ends by checking that no placement has broken a promise.
class ShimTest : public testing::Test, protected TestShim {
 protected:
  using TestShim::Run;
  using TestShim::TestShim;

  void TearDown() override { EXPECT_EQ(faults, std::vector<std::string>()); }

  // Of "n1", "n2" and so on.
  void SetNodes(const std::vector<int64_t>& cpus) {
    Batch batch;
    for (const int64_t each : cpus) {
      NodeSpec& node = batch.nodes.emplace_back(TestNode("n" + std::to_string(batch.nodes.size() + 1), each));
      node.labels = {{"host", node.name}};
    }
    Send(std::move(batch));
  }

  void Cordon(const std::string& name, bool cordoned = true) {
    NodeSpec node = nodes.at(name);
    node.cordoned = cordoned;
    Send({.nodes = {node}});
  }

  // Sets the ensemble "e", and carries out its plan.
  void Apply(std::vector<WorkloadSpec> workloads, std::vector<FlowSpec> flows = {}) {
    Set({.id = "e", .application = "app", .workloads = std::move(workloads), .flows = std::move(flows)});
    Run();
  }

  // Outlasts every pause.
  void RunForLong() {
    for (int i = 0; i < 6; ++i) {
      Pass(1000 * kSecond);
      Run();
    }
  }

  void ForbidStops() { Send({.budgets = {{.id = "pdb", .scope = "default"}}}); }

  void Request(const std::string& id, const std::string& task, const std::string& to = "") {
    Send({.moves = {.reports = {{.id = id, .allocation = task, .to = to}}}});
  }
};

}  // namespace berth
