#include "k8shim/spark/job.h"

#include <map>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace berth::k8shim::spark {
namespace {

// A value of "-" removes the annotation.
absl::StatusOr<Job> Read(std::map<std::string, std::string> changes) {
  changes.insert({{"spark-driver-cpu", "500m"},
                  {"spark-driver-mem", "1Ki"},
                  {"spark-executor-cpu", "2"},
                  {"spark-executor-mem", "4k"},
                  {"spark-executor-count", "3"}});
  std::erase_if(changes, [](const auto& annotation) { return annotation.second == "-"; });
  return ReadJob({changes.begin(), changes.end()});
}

constexpr const char* kDynamic = "spark-dynamic-allocation-enabled";
constexpr const char* kMin = "spark-dynamic-allocation-min-executor-count";
constexpr const char* kMax = "spark-dynamic-allocation-max-executor-count";

TEST(JobTest, ReadsSizesAndCounts) {
  EXPECT_EQ(Read({{"spark-executor-nvidia.com/gpu", "1"}, {kDynamic, "F"}}).value(),
            (Job{{{"cpu", 500}, {"memory", 1024}}, {{"cpu", 2000}, {"memory", 4000}, {kGpu, 1}}, 3, 3}));
  const Job dynamic = Read({{kDynamic, "1"}, {kMin, "0"}, {kMax, "20k"}, {"spark-executor-count", "-"}}).value();
  EXPECT_EQ(dynamic.min_executors, 0);
  EXPECT_EQ(dynamic.max_executors, 20'000);
}

TEST(JobTest, ErrorsNameTheAnnotation) {
  const std::pair<std::map<std::string, std::string>, const char*> cases[] = {
      {{{"spark-driver-mem", "-"}}, "spark-driver-mem is missing"},
      {{{"spark-executor-mem", "4g"}}, R"(spark-executor-mem is "4g", but must be a Kubernetes quantity)"},
      {{{"spark-driver-cpu", "-1"}}, "spark-driver-cpu is "},
      {{{"spark-driver-cpu", "9E"}}, "spark-driver-cpu is "},
      {{{"spark-executor-count", "1.5"}}, "must be a whole number"},
      {{{"spark-executor-count", "10000"}}, "the most is 9999"},
      {{{kDynamic, "yes"}}, "must be true or false"},
      {{{kDynamic, "true"}, {kMin, "1"}}, "max-executor-count is missing"},
      {{{kDynamic, "true"}, {kMin, "2"}, {kMax, "1"}}, "which is less than"},
  };
  for (const auto& [changes, error] : cases) {
    EXPECT_THAT(std::string(Read(changes).status().message()), testing::HasSubstr(error));
  }
}

TEST(JobTest, TheInstanceGroupIsTheOneValueAskedFor) {
  const auto group = [](Requirement::Operator op, std::vector<std::string> values) {
    const NodeTerm term{.labels = {{"pool", op, std::move(values)}}};
    return InstanceGroupOf({.node_selector = {{"pool", "selected"}}, .node_affinity = {{term}}}, "pool");
  };
  EXPECT_EQ(group(Requirement::Operator::kIn, {"a"}), "a");
  EXPECT_EQ(group(Requirement::Operator::kIn, {"a", "b"}), "selected");
  EXPECT_EQ(group(Requirement::Operator::kNotIn, {"a"}), "selected");
  EXPECT_EQ(InstanceGroupOf({}, "pool"), "");
}

}  // namespace

}  // namespace berth::k8shim::spark
