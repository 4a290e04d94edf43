#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// A Migration object, which is all that a move needs to outlive a process. docs/migration.md explains the phases.
namespace berth::k8shim::migration {

inline constexpr absl::string_view kApiVersion = "berth.dev/v1alpha1";
inline constexpr absl::string_view kFinalizer = "berth.dev/migration";
// On an object that no user asked for.
inline constexpr absl::string_view kAutomaticLabel = "berth.dev/automatic";

enum class Phase : uint8_t {
  kNew,
  kPending,
  kStarting,
  kCopying,
  kPausing,
  kSwitching,
  kEvicting,
  kStopping,
  kFencing,
  kReplacing,
  kUndoing,
  // These are final.
  kSucceeded,
  kUndone,
  kRefused,
  kFailed,
};
absl::string_view NameOf(Phase phase);

enum class Method : uint8_t { kUndecided, kStateless, kStateful, kLive, kEviction };
absl::string_view NameOf(Method method);

struct PodName {
  std::string name;
  std::string uid;

  friend bool operator==(const PodName&, const PodName&) = default;
};

struct Status {
  Phase phase = Phase::kNew;
  absl::Time phase_time;
  std::string message;
  std::string id;  // In the core.
  Method method = Method::kUndecided;
  std::string reason;
  std::string explanation;
  std::string from;
  std::string to;
  PodName source;
  PodName target;  // Its UID is empty until it has been seen.
  bool committed = false;
  std::optional<absl::Time> pause_time;
  std::optional<absl::Duration> pause;

  // What a core that has restarted must be told.
  Mobility mobility;
  std::string application;
  Resources request;
  // The UIDs of the owner's pods that were on the destination before, and so are not the replacement.
  std::vector<std::string> bystanders;

  [[nodiscard]] bool finished() const { return phase >= Phase::kSucceeded; }
  [[nodiscard]] bool under_way() const { return phase > Phase::kPending && !finished(); }

  friend bool operator==(const Status&, const Status&) = default;
};

struct Record {
  std::string space;
  std::string name;
  std::string uid;  // Empty until the object exists.
  std::string version;
  std::vector<std::string> finalizers;
  bool deleting = false;
  bool automatic = false;

  std::string pod;
  std::string node;
  bool source_stopped = false;

  Status status;

  [[nodiscard]] std::string key() const { return space + "/" + name; }
  [[nodiscard]] bool has_finalizer() const;
  // Of the same object.
  [[nodiscard]] bool IsNewerThan(const Record& other) const;
};

// Nothing if it has no name or UID, or a phase that this version does not know.
std::optional<Record> ReadRecord(Json object);
// As a merge patch of `status`, which removes what is empty.
std::string StatusJson(const Status& status);

}  // namespace berth::k8shim::migration
