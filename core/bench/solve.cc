// Solves a generated instance and prints the result as JSON. It can also write the instance for another solver.
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>

#include "absl/flags/flag.h"
#include "absl/strings/str_format.h"
#include "common/flags.h"
#include "core/bench/solve_instance.h"
#include "core/bench/solve_mip.h"
#include "core/solver/audit.h"
#include "core/solver/solver.h"

ABSL_FLAG(int, workloads, 100, "How many workloads to place.");
ABSL_FLAG(int, channels, 200, "How many channels join them.");
ABSL_FLAG(int, nodes, 500, "How many nodes there are.");
ABSL_FLAG(int, seed, 1, "Chooses the instance.");
ABSL_FLAG(int64_t, budget, berth::solver::Solver::kDefaultBudget, "The solver's budget, in units of effort.");
ABSL_FLAG(std::string, mip, "", "A file to write the instance to, as a mixed-integer program in LP format.");
ABSL_FLAG(bool, reach_cuts, true, "Whether that program gets redundant rows that tighten its relaxation.");

namespace berth {
namespace {

constexpr int64_t kSlice = 100'000;

int Solve(const solver::Problem& problem) {
  const auto no_judge = [](absl::Span<const int32_t>, Effort&) { return std::vector<int32_t>(); };
  const std::clock_t start = std::clock();
  solver::Solver solver(problem, absl::GetFlag(FLAGS_budget));
  int64_t spent = 0;
  for (bool ended = false; !ended;) {
    Effort effort(kSlice);
    ended = solver.Advance(no_judge, effort);
    spent += effort.spent();
  }
  const double cpu = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

  const solver::Solution& solution = solver.solution();
  if (const std::string fault = solution.feasible ? solver::Audit(problem, solution) : ""; !fault.empty()) {
    absl::FPrintF(stderr, "the solution is wrong: %s\n", fault);
    return 1;
  }
  const std::string value =
      solution.feasible ? absl::StrFormat("%.3f", static_cast<double>(solution.value) / kScoreUnit) : "null";
  absl::PrintF("{\"value\":%s,\"exact\":%s,\"cpu\":%.6f,\"effort\":%d}\n", value, solution.exact ? "true" : "false",
               cpu, spent);
  return 0;
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "solve measures the solver on a generated instance.");
  const berth::InstanceSize size = {absl::GetFlag(FLAGS_workloads), absl::GetFlag(FLAGS_channels),
                                    absl::GetFlag(FLAGS_nodes)};
  if (size.workloads < 2 || size.channels < 0 || size.nodes < 1) {
    absl::FPrintF(stderr, "--workloads must be at least 2, --channels at least 0 and --nodes at least 1\n");
    return 2;
  }
  const berth::solver::Problem problem = berth::GenerateInstance(size, absl::GetFlag(FLAGS_seed));
  if (const std::string path = absl::GetFlag(FLAGS_mip); !path.empty()) {
    if (!(std::ofstream(path) << berth::WriteMip(problem, absl::GetFlag(FLAGS_reach_cuts)) << std::flush)) {
      absl::FPrintF(stderr, "cannot write %s\n", path);
      return 1;
    }
  }
  return berth::Solve(problem);
}
