#pragma once

#include <string>

#include "core/solver/problem.h"

namespace berth {

// A generated instance as a mixed-integer program in LP format, which minimises the negated value in scores.
//
// x<workload>_<host> assigns, and y<flow>_<link> routes. Links that lie on no route within a flow's delay get no
// variable. With `reach_cuts`, each option of an end also demands that the other end has a host within the delay:
// these rows are redundant, but tighten the relaxation.
std::string WriteMip(const solver::Problem& problem, bool reach_cuts);

}  // namespace berth
