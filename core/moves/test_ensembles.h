#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/moves/test_shim.h"

namespace berth {

// Ends by checking that no placement has broken a promise.
class ShimTest : public testing::Test, protected TestShim {
 protected:
  using TestShim::Run;
  using TestShim::TestShim;

  void TearDown() override { EXPECT_EQ(faults, std::vector<std::string>()); }

  // Of "n1", "n2" and so on.
  void SetNodes(const std::vector<int64_t>& cpus) {
    Batch batch;
    for (const int64_t each : cpus) batch.nodes.push_back(TestNode("n" + std::to_string(batch.nodes.size() + 1), each));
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

  void Request(const std::string& id, const std::string& task, const std::string& to = "") {
    Send({.moves = {.reports = {{.id = id, .allocation = task, .to = to}}}});
  }
};

}  // namespace berth
