// Reads a gang as a Spark job.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/spark/install.h"
#include "k8shim/spark/slots.h"

namespace berth::k8shim::spark {

inline constexpr absl::string_view kGangKind = "Spark";

[[nodiscard]] bool IsJob(const Gang* gang);
// Null unless the gang is a Spark job whose driver is alive.
PodPtr DriverOf(const Gang* gang);
// The oldest first.
std::vector<Slot> BoundExecutors(const Gang& gang);
// Empty if the core has not described the group.
GroupStatus StatusOf(const Gang& gang, const char* group);
// Empty if it has none.
std::string InstanceGroupOf(const Pod& driver, const Install& install);

}  // namespace berth::k8shim::spark
