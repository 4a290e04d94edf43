#include <gtest/gtest.h>

#include <map>
#include <random>
#include <tuple>

#include "core/model/node_set.h"
#include "core/placement/node_index.h"
#include "core/placement/scan.h"

namespace berth {
namespace {

TEST(ScanTest, BothPathsMarkTheValuesThatSuffice) {
  std::array<int64_t, kBlockSize> values{};
  values[0] = 5;
  values[3] = 4;
  values[62] = INT64_MAX;
  values[63] = 6;
  for (const auto scan : {ScanBlock, ScanBlockPortably}) {
    EXPECT_EQ(scan(values.data(), 5), 0xc000000000000001);
    EXPECT_EQ(scan(values.data(), 1), 0xc000000000000009);
    EXPECT_EQ(scan(values.data(), INT64_MAX), 0x4000000000000000);
  }
}

TEST(NodeIndexTest, AgreesWithASortedListUnderRandomChanges) {
  std::mt19937 random(1);
  NodeIndex index;
  std::map<NodeId, std::tuple<double, std::string, Lanes>> nodes;
  const auto lanes = [&] { return Lanes{{static_cast<float>(random() % 20), static_cast<float>(random() % 20)}}; };
  for (int step = 0; step < 3000; ++step) {
    const NodeId node{static_cast<uint32_t>(random() % 200)};
    if (random() % 4 == 0) {
      nodes.erase(node);
      index.Erase(node);
    } else {
      const auto& [load, name, free] = nodes[node] = {random() % 5, std::to_string(node.index), lanes()};
      index.Put(node, name, {load}, free);
    }
    const Lanes need = lanes();
    const auto accept = [](NodeId id) { return id.index % 3 != 0; };
    std::map<std::pair<double, std::string>, NodeId> fitting;
    for (const auto& [id, row] : nodes) {
      if (std::get<Lanes>(row).Covers(need) && accept(id)) fitting[{std::get<0>(row), std::get<1>(row)}] = id;
    }
    ASSERT_EQ(index.First(need, 1000, accept).node, fitting.empty() ? NodeId{} : fitting.begin()->second) << step;
  }
}

TEST(NodeIndexTest, SkipsFullNodesAndGivesUpOnIneligibleOnes) {
  constexpr uint32_t kNodes = 10'000;
  NodeIndex index;
  for (uint32_t i = 0; i < kNodes; ++i) index.Put(NodeId{i}, "", {1.0 * i}, {{i == kNodes - 2 ? 2.0F : 1.0F}});
  EXPECT_EQ(index.First({{2}}, 64, [](NodeId) { return true; }).node, NodeId{kNodes - 2});
  EXPECT_EQ(index.First({{3}}, 64, [](NodeId) { return true; }).steps, 0);
  EXPECT_TRUE(index.First({{1}}, 64, [](NodeId) { return false; }).gave_up);
}

}  // namespace
}  // namespace berth
