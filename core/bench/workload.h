#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

// The cluster and the asks that every driver presents, whatever its protocol.
namespace berth::workload {

inline constexpr int kSizes = 8;
inline constexpr int kItemsPerMessage = 1000;

struct Size {
  int64_t millicores = 0;
  int64_t mebibytes = 0;
  int64_t pods = 0;
};

inline constexpr Size kNodeSize = {64'000, int64_t{256} * 1024, 110};

inline Size AskSize(int application) {
  const int64_t size = 1 + (application % kSizes);
  return {size * 200, (kSizes + 1 - size) * 512, 1};
}

inline std::string NodeName(int node) { return absl::StrFormat("node-%06d", node); }
inline std::string ZoneOf(int node) { return absl::StrCat("zone-", node % 3); }
inline std::string ApplicationName(int application) { return absl::StrCat("spark-application-", application); }
inline std::string NamespaceOf(int application, int namespaces) {
  return absl::StrCat("team-", application % namespaces);
}
inline std::string QueueOf(int application) {
  return absl::StrFormat("root.q%d.q%d.q%d", application % 10, application / 10 % 10, application / 100 % 10);
}
inline std::string AskId(int ask) { return absl::StrFormat("%08x-5d0c-4f6a-8c21-7e4b0a9d3f58", ask); }
inline std::string PodName(int application, int ask) {
  return absl::StrCat(ApplicationName(application), "-exec-", ask);
}

// A queues.yaml with ten children at each of three levels, named q0 to q9.
inline std::string QueueTree() {
  std::string children;
  for (const int cpus : std::array{100, 2000, 30'000}) {
    std::string list = ", queues: [";
    for (int i = 0; i < 10; ++i) {
      absl::StrAppendFormat(&list, "{name: q%d, resources: {guaranteed: {vcore: %d}, max: {vcore: %d}}%s},\n", i,
                            cpus + i, cpus * 1000, children);
    }
    children = list + "]";
  }
  return absl::StrCat("partitions: [{name: default, queues: [{name: root, submitacl: '*'", children, "}]}]");
}

}  // namespace berth::workload
