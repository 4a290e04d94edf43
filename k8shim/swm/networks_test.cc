#include "k8shim/swm/networks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/substitute.h"

namespace berth::k8shim::swm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

class NetworksTest : public testing::Test {
 protected:
  NetworksTest() { networks_.links.state = networks_.paths.state = TableState::kListed; }

  void SetLink(const std::string& name, const std::string& network, const std::string& ends, const std::string& more) {
    const JsonDocument document(absl::Substitute(
        R"({"metadata": {"namespace": "ns", "name": "$0", "labels": {"network-implementation": "$1"}},
            "spec": {"linkFrom": {"name": "$2"}, "linkTo": {"name": "$3"}, $4}})",
        name, network, ends[0], ends[1], more));
    networks_.links.items["ns/" + name] = ReadLink(document.root());
  }

  void SetTopology(const std::string& spec) {
    const JsonDocument document(absl::Substitute(
        R"({"metadata": {"namespace": "ns", "name": "t", "uid": "T"}, "spec": {"networkImplementation": "net", $0}})",
        spec));
    networks_.topologies.items["ns/t"] = ReadTopology(document.root());
  }

  // The bodies of the orders, by their keys.
  std::map<std::string, std::string> Review() {
    std::map<std::string, std::string> bodies;
    for (Order& order : networks_.Review([](const std::string&) { return Outcome(); }).Take()) {
      bodies[order.key] = std::move(order.request.body);
    }
    return bodies;
  }

  Networks networks_{/*has_operator=*/false};
};

TEST_F(NetworksTest, ATopologyCountsBeforeItsLinksAreWrittenAndTakesNoName) {
  SetLink("ab", "other", "xy", R"("latencyNanos": 1)");
  SetTopology(R"("links": [{"name": "ab", "source": "a", "target": "b"}, {"source": "a", "target": "b"}])");
  const auto orders = Review();
  EXPECT_THAT(networks_.graph().networks.at("net").edges, ElementsAre(Key("ns/t-a-b"), Key("ns/t-a-b-2")));
  EXPECT_THAT(orders.at("NetworkLink ns/t-a-b"), HasSubstr(R"("berth.dev/topology":"t")"));
  EXPECT_THAT(orders.at("NetworkTopology ns/t"), HasSubstr("REQUESTED"));
}

TEST_F(NetworksTest, ABadTopologySaysWhy) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("nodes": [{"name": "a"}], "links": [{"source": "a", "target": "typo"}])", "typo"},
      {R"("links": [{"source": "a", "target": "b", "capabilities": {"latencyNanos": -1}}])", "latencyNanos is"},
      {R"("links": [{"source": "a", "target": "b"}], "paths": [{"nodes": ["b", "a"]}])", "no link does"},
      {R"("physicalBase": "wire", "links": [{"source": "a", "target": "b"}])", "has no link"},
  };
  for (const auto& [spec, want] : cases) {
    SCOPED_TRACE(spec);
    SetTopology(spec);
    const auto orders = Review();
    EXPECT_THAT(orders, ElementsAre(Key("NetworkTopology ns/t")));
    EXPECT_THAT(orders.begin()->second, testing::AllOf(HasSubstr("REJECTED"), HasSubstr(want)));
    EXPECT_TRUE(networks_.graph().networks.empty());
  }
}

TEST_F(NetworksTest, ALogicalLinkHasNoMoreThanItsCarrier) {
  SetLink("wire", "wire", "ab", R"("bandWidthBits": 100, "latencyNanos": 7)");
  SetLink("vlan", "vlan", "ab", R"("physicalBase": "wire", "bandWidthBits": 80, "latencyNanos": 1)");
  SetLink("astray", "vlan", "ba", R"("physicalBase": "wire", "bandWidthBits": 80)");
  networks_.SetTraffic("ns", {{"ns/one", {"vlan", {"ns/vlan"}}, 10}, {"far/two", {"wire", {"ns/wire"}}, 50}});
  const auto orders = Review();
  EXPECT_EQ(*networks_.graph().Find("vlan", "ns/vlan"), (Edge{"a", "b", 80, 7, "wire", "ns/wire"}));
  EXPECT_THAT(orders.at("NetworkLink ns/vlan"), HasSubstr(R"("bandWidthAvailable":40,"embeddedChannels":["one"])"));
  EXPECT_THAT(orders.at("NetworkLink ns/wire"), HasSubstr(R"(:40,"embeddedChannels":["far/two","one"])"));
  EXPECT_THAT(orders.at("NetworkLink ns/astray"), HasSubstr("has no such link"));
  EXPECT_EQ(networks_.PhysicalNetworkOf({"vlan", {"ns/vlan"}}), "wire");
}

TEST_F(NetworksTest, NetworksThatCarryEachOtherAreNotUsed) {
  SetLink("one", "one", "ab", R"("physicalBase": "two")");
  SetLink("two", "two", "ab", R"("physicalBase": "one")");
  EXPECT_THAT(Review().at("NetworkLink ns/one"), HasSubstr("circle"));
  EXPECT_TRUE(networks_.graph().networks.at("two").edges.empty());
}

TEST(GraphTest, TheFastestRouteNeedNotBeTheShortest) {
  const Network network{{{"ac", {"a", "c", {}, 5}}, {"ab", {"a", "b", {}, 2}}, {"bc", {"b", "c", {}, 2}}}};
  EXPECT_THAT(FindFastestRoutes(network, "a").at("c"), ElementsAre("ab", "bc"));
  EXPECT_TRUE(FindFastestRoutes(network, "c").empty());
}

}  // namespace
}  // namespace berth::k8shim::swm
