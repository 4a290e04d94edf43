#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "k8shim/gangs/gang.h"

// Keeps count of a gang's members, and tells whether they make a gang.
namespace berth::k8shim {

void Enter(Gang& gang, Gang::Group& group, const PodPtr& pod);
void Leave(Gang& gang, const std::string& group_name, const PodPtr& pod);

// Its waiting members are a new run of the job, or replace all of it. A Spark job lives as long as its driver.
bool IsOutlived(const Gang& gang);

absl::Status CheckMembers(const Gang& gang);
absl::Status TwoApplications(absl::string_view one, absl::string_view other);

}  // namespace berth::k8shim
