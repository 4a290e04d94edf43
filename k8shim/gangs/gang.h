#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "k8shim/cache/cache.h"
#include "k8shim/gangs/spec.h"

namespace berth::k8shim {

class Dialect;

// Null if the pod lacks it. Only those of translate/gang_marks.h are kept.
const std::string* FindGangAnnotation(const Pod& pod, absl::string_view key);
bool IsSparkDriver(const Pod& pod);

// The pods that name one gang, and what is known of it. It lasts as long as it has a member.
struct Gang {
  // A Spark driver, then the oldest, then by name.
  struct SpeaksFirst {
    bool operator()(const PodPtr& left, const PodPtr& right) const;
  };
  using Members = std::set<PodPtr, SpeaksFirst>;
  using Counts = std::map<std::string, size_t, std::less<>>;

  struct Group {
    std::shared_ptr<const Seat> seat;
    Members members;
    uint32_t finished = 0;
  };

  std::string id;
  std::string space;
  std::string name;  // As in its members' Role.
  const Dialect* dialect = nullptr;

  Members members;
  size_t bound = 0;
  size_t ending = 0;  // Of those.
  // Those that have members, or have had ones that finished.
  std::map<std::string, Group> groups;
  // How many members have each value of each annotation, and each application.
  std::map<std::string, Counts, std::less<>> annotations;
  Counts applications;
  std::string application;
  int64_t create_time = 0;  // Of the oldest member that it has had.
  // What is wrong with single members, by name.
  std::map<std::string, std::string> problems;
  bool driver_ended = false;
  bool failed_earlier = false;  // On a stream that has closed.

  // One of these two is null: what the core is to be told, and why the members are held back instead.
  std::shared_ptr<const GangSpec> spec;
  std::shared_ptr<const Condition> obstacle;
  std::shared_ptr<const Condition> rejection;  // By the core, of `spec`.
  // The core's last word, or what recovery has found.
  GangStatus status;
  bool heard = false;  // The core has sent a status.

  [[nodiscard]] const PodPtr& speaker() const { return *members.begin(); }
  // Its start can no longer be undone, so that a member which disagrees does not stop the others.
  [[nodiscard]] bool under_way() const { return bound > 0; }
  // The values that the members give an annotation.
  [[nodiscard]] const Counts& ValuesOf(absl::string_view key) const;
  // The one value of those members that have the annotation, or null. InvalidArgument if they disagree, unless the
  // gang is under way: then its speaker decides.
  [[nodiscard]] absl::StatusOr<const std::string*> Stated(absl::string_view key) const;
};

// Users' text for a message: in quotes, and cut short if it is long.
std::string Quoted(absl::string_view text);

}  // namespace berth::k8shim
