#pragma once

#include <string>

#include "cli/views.h"

namespace berth::cli {

// Its id without the namespace: "train", "Job/etl".
std::string ShortName(Json application);

// The id of the application that was meant: one in the namespace, named as "Job/etl", "job/etl" or, if only one is
// called so, "etl". Otherwise `typed` itself, which may be an id.
absl::StatusOr<std::string> FindApplicationId(Connection& connection, const std::string& space,
                                              const std::string& typed);

}  // namespace berth::cli
