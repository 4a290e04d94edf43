#include "k8shim/spark/install.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace berth::k8shim::spark {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(InstallTest, AnEmptyFileGivesPalantirsDefaults) {
  const Install install = ParseInstall("", "f").value();
  EXPECT_EQ(install.binpack, Binpack::kDistributeEvenly);
  EXPECT_FALSE(install.fifo);
  EXPECT_EQ(install.instance_group_label, "resource_channel");
  EXPECT_EQ(install.unschedulable_timeout, absl::Minutes(10));
  EXPECT_EQ(install.server.port, 8483);
  EXPECT_EQ(install.server.management_port, 8484);
}

TEST(InstallTest, ReadsEveryKey) {
  const Install install = ParseInstall(R"(
binpack: single-az-tightly-pack
fifo: yes
fifo-config:
  default-enforce-after-pod-age: 1h30m
  enforce-after-pod-age-by-instance-group: {etl: 5000000000, adhoc: 0}
instance-group-label: pool
should-schedule-dynamically-allocated-executors-in-same-az: true
unschedulable-pod-timeout-duration: -1s
executor-prioritized-node-label: {label-name: tier, label-values-descending-priority: [gold, 2]}
kube-config: /k
qps: 30
logging: {level: debug}
server: {address: "::1", port: 1, context-path: /a/b/, cert-file: c, key-file: k, client-ca-files: [x, y]}
)",
                                       "f")
                              .value();
  EXPECT_TRUE(install.single_zone() && install.fifo && install.executors_in_same_zone);
  EXPECT_EQ(install.enforce_after, absl::Minutes(90));
  EXPECT_THAT(install.enforce_after_by_group,
              ElementsAre(std::pair("adhoc", absl::ZeroDuration()), std::pair("etl", absl::Seconds(5))));
  EXPECT_EQ(install.instance_group_label, "pool");
  EXPECT_EQ(install.unschedulable_timeout, absl::Minutes(10));
  EXPECT_THAT(install.executor_label.values, ElementsAre("gold", "2"));
  EXPECT_EQ(install.kubeconfig, "/k");
  EXPECT_EQ(install.server.management_port, 1);
  EXPECT_THAT(install.server.context_path, ElementsAre("a", "b"));
  EXPECT_THAT(install.server.tls.client_authorities, ElementsAre("x", "y"));
  EXPECT_THAT(install.warnings, ElementsAre());
}

TEST(InstallTest, WarnsOfWhatItIgnores) {
  const Install install = ParseInstall("binpack: tight\r\nfifi: true\r\n", "f").value();
  EXPECT_EQ(install.binpack, Binpack::kDistributeEvenly);
  EXPECT_THAT(install.warnings, ElementsAre(HasSubstr("f: binpack: is none of distribute-evenly, "),
                                            "f: fifi: is not known, and is ignored (line 2)"));
}

TEST(InstallTest, ErrorsNameTheKeyAndLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"\nfifo: maybe", "f: fifo: must be true or false (line 2)"},
      {"fifo: true\nfifo: false", "f: fifo: is given twice (line 1)"},
      {"fifo-config:\n  default-enforce-after-pod-age: 5 minutes",
       "f: fifo-config.default-enforce-after-pod-age: must be a duration such as 90s or 1h30m (line 2)"},
      {"server: {port: 70000}", "f: server.port: must be a port, up to 65535 (line 1)"},
      {"server: {cert-file: c}", "f: server.cert-file: needs a key-file beside it (line 1)"},
      {"server: {client-ca-files: c}", "f: server.client-ca-files: must be a list (line 1)"},
      {"driver-prioritized-node-label: {label-values-descending-priority: [a]}", "needs a label-name beside it"},
      {"a: b\n c: d", "f: line 2: "},
      {"- a", "f: is not a YAML or JSON mapping"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_THAT(std::string(ParseInstall(text, "f").status().message()), HasSubstr(error));
  }
}

}  // namespace

}  // namespace berth::k8shim::spark
