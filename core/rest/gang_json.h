#pragma once

#include <string>
#include <vector>

#include "core/model/state.h"

namespace berth {

// Objects for an application's "gangs", and for its "placeholderData".
struct GangsJson {
  std::vector<std::string> gangs;
  std::vector<std::string> groups;
};

GangsJson DescribeGangs(const State& state, const std::string& application);

}  // namespace berth
