#include "core/bench/solve_mip.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/bench/solve_instance.h"

namespace berth {
namespace {

using solver::Flow;
using solver::Link;
using solver::Option;

constexpr int64_t kFar = solver::kUnlimited / 4;

std::string Term(double factor, const std::string& variable) {
  return absl::StrCat(factor < 0 ? " - " : " + ", factor < 0 ? -factor : factor, " ", variable, "\n");
}

std::string Assigns(int32_t workload, int32_t host) { return absl::StrCat("x", workload, "_", host); }

// A host's vertex has the host's own index.
class MipWriter {
 public:
  explicit MipWriter(const solver::Problem& problem) : problem_(problem), traffic_(problem.links.size()) {
    delays_.assign(problem.vertices, std::vector<int64_t>(problem.vertices, kFar));
    for (int32_t vertex = 0; vertex < problem.vertices; ++vertex) delays_[vertex][vertex] = 0;
    for (const Link& link : problem.links) {
      delays_[link.source][link.target] = std::min(delays_[link.source][link.target], link.delay);
    }
    for (int32_t via = 0; via < problem.vertices; ++via) {
      for (std::vector<int64_t>& row : delays_) {
        for (int32_t to = 0; to < problem.vertices; ++to) row[to] = std::min(row[to], row[via] + delays_[via][to]);
      }
    }
  }

  std::string Write(bool reach_cuts) {
    AddAssignment();
    for (int32_t index = 0; index < std::ssize(problem_.flows); ++index) {
      AddRouting(index);
      if (reach_cuts) AddReachCuts(problem_.flows[index]);
    }
    for (size_t link = 0; link < traffic_.size(); ++link) AddRow(traffic_[link], "<=", problem_.links[link].free);
    return absl::StrCat("Minimize\nloss:", objective_, "Subject To\n", rows_, "Binaries\n", variables_, "End\n");
  }

 private:
  [[nodiscard]] const std::vector<Option>& OptionsOf(int32_t workload) const {
    return problem_.workloads[workload].options;
  }

  void AddRow(const std::string& terms, const char* relation, int64_t bound) {
    if (!terms.empty()) absl::StrAppend(&rows_, "r", row_count_++, ":", terms, " ", relation, " ", bound, "\n");
  }

  void AddAssignment() {
    const size_t resources = problem_.hosts.front().free.size();
    std::vector<std::string> loads(problem_.hosts.size() * resources);
    for (int32_t workload = 0; workload < std::ssize(problem_.workloads); ++workload) {
      std::string once;
      for (const Option& option : OptionsOf(workload)) {
        const std::string x = Assigns(workload, option.host);
        absl::StrAppend(&variables_, x, "\n");
        objective_ += Term(-static_cast<double>(option.value) / kScoreUnit, x);
        once += Term(1, x);
        for (size_t r = 0; r < resources; ++r) {
          loads[option.host * resources + r] += Term(problem_.workloads[workload].request[r], x);
        }
      }
      AddRow(once, "=", 1);
    }
    for (size_t i = 0; i < loads.size(); ++i) AddRow(loads[i], "<=", problem_.hosts[i / resources].free[i % resources]);
  }

  [[nodiscard]] bool MayUse(const Flow& flow, const Link& link) const {
    int64_t before = kFar;
    int64_t after = kFar;
    for (const Option& option : OptionsOf(flow.source)) before = std::min(before, delays_[option.host][link.source]);
    for (const Option& option : OptionsOf(flow.target)) after = std::min(after, delays_[link.target][option.host]);
    return flow.bandwidth <= link.free && before + link.delay + after <= flow.max_delay;
  }

  void AddRouting(int32_t index) {
    const Flow& flow = problem_.flows[index];
    std::vector<std::string> balances(problem_.vertices);
    std::string delay;
    for (size_t number = 0; number < problem_.links.size(); ++number) {
      const Link& link = problem_.links[number];
      if (!MayUse(flow, link)) continue;
      const std::string y = absl::StrCat("y", index, "_", number);
      absl::StrAppend(&variables_, y, "\n");
      balances[link.source] += Term(1, y);
      balances[link.target] += Term(-1, y);
      delay += Term(link.delay, y);
      traffic_[number] += Term(flow.bandwidth, y);
    }
    for (const Option& option : OptionsOf(flow.source))
      balances[option.host] += Term(-1, Assigns(flow.source, option.host));
    for (const Option& option : OptionsOf(flow.target))
      balances[option.host] += Term(1, Assigns(flow.target, option.host));
    for (const std::string& balance : balances) AddRow(balance, "=", 0);
    AddRow(delay, "<=", flow.max_delay);
  }

  void AddReachCuts(const Flow& flow) {
    for (const bool forward : {true, false}) {
      const int32_t near = forward ? flow.source : flow.target;
      const int32_t far = forward ? flow.target : flow.source;
      for (const Option& here : OptionsOf(near)) {
        std::string terms = Term(1, Assigns(near, here.host));
        size_t in_reach = 0;
        for (const Option& there : OptionsOf(far)) {
          if ((forward ? delays_[here.host][there.host] : delays_[there.host][here.host]) > flow.max_delay) continue;
          terms += Term(-1, Assigns(far, there.host));
          ++in_reach;
        }
        if (in_reach < OptionsOf(far).size()) AddRow(terms, "<=", 0);
      }
    }
  }

  const solver::Problem& problem_;
  std::vector<std::vector<int64_t>> delays_;
  std::vector<std::string> traffic_;  // By link.
  std::string objective_;
  std::string rows_;
  std::string variables_;
  int64_t row_count_ = 0;
};

}  // namespace

std::string WriteMip(const solver::Problem& problem, bool reach_cuts) { return MipWriter(problem).Write(reach_cuts); }

}  // namespace berth
