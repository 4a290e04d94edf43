// Palantir's ResourceReservation and Demand: what the shim keeps of them, and the requests that write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/client/api_message.h"
#include "k8shim/spark/job.h"
#include "k8shim/spark/slots.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim::spark {

// The version that Palantir's CRD stores, and so the one that works without its conversion webhook.
inline constexpr absl::string_view kReservationsPath = "/apis/sparkscheduler.palantir.com/v1beta1/resourcereservations";
inline constexpr absl::string_view kDemandsPath = "/apis/scaler.palantir.com/v1alpha2/demands";
// Before the name of its pod.
inline constexpr absl::string_view kDemandPrefix = "demand-";

struct Metadata {
  std::string space;
  std::string name;
  std::string uid;
  std::string resource_version;
  int64_t create_time = 0;  // Unix nanoseconds.
  std::string owner_uid;    // Of the pod that controls it, or empty.
  bool written_by_berth = false;

  [[nodiscard]] std::string key() const { return space + "/" + name; }
};

// The part of a ResourceReservation that changes.
struct Layout {
  Slot driver;
  std::vector<Slot> executors;  // "executor-1" is the first.

  friend bool operator==(const Layout&, const Layout&) = default;
};

struct Reservation {
  Metadata metadata;
  Layout layout;  // Ends with its last slot that has a node.
};

struct Demand {
  Metadata metadata;
  int64_t fulfilled_time = 0;  // Unix nanoseconds, or zero.
};

struct DemandUnit {
  uint32_t count = 0;
  Resources resources;
  std::string pod;  // Empty if it does not exist yet.
};

struct DemandSpec {
  std::string app_id;
  std::string instance_group;
  bool single_zone = false;
  std::string zone;
  std::vector<DemandUnit> units;
};

Reservation ReadReservation(Json object);
// Nothing for a Demand that is not a Spark pod's.
std::optional<Demand> ReadDemand(Json object);
std::string DemandName(const Pod& pod);

// Creates it, or else replaces `stored`.
ApiRequest WriteReservation(const std::string& app_id, const Pod& driver, const Job& job, const Layout& layout,
                            const Metadata* stored);
ApiRequest DeleteReservation(const Metadata& stored);
ApiRequest CreateDemand(const Pod& pod, const DemandSpec& spec);
ApiRequest DeleteDemand(const Metadata& stored);

}  // namespace berth::k8shim::spark
