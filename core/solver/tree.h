#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "core/solver/domains.h"
#include "core/solver/workspace.h"

namespace berth::solver {

// Below every assignment's value, and far enough from the end of the range to subtract.
inline constexpr int64_t kAnyValue = -(int64_t{1} << 62);
inline constexpr int32_t kEveryOption = std::numeric_limits<int32_t>::max();

// One tree search: which workloads are placed anew, what counts as a find, and how hard to look. After each find only
// a better one counts: less left out, else fewer faults, else more value.
struct Round {
  std::vector<int32_t> workloads;  // Where nothing else decides, the earlier is placed first.
  int32_t first_host = kNone;      // The first workload is placed first, and tries this host first.
  int32_t barred_host = kNone;     // The first workload may not have it.

  int64_t min_value = kAnyValue;
  bool maximises = false;        // Otherwise the first find that leaves out nothing and has no fault ends it.
  std::vector<int64_t> weights;  // By workload: the price of leaving it out. Empty if none may be.
  int64_t max_left_out = 0;      // In weight.
  size_t max_faults = 0;
  bool defers_faults = false;  // Tolerates whatever the Judge says once all its workloads are placed.

  int64_t max_tries = kUnlimited;
  int32_t width = kEveryOption;  // Tries for one workload at one point of the tree.
  int64_t router_patience = 0;
  bool settles = false;  // The first find of any kind ends it.
};

// Branch and bound over some workloads while the others stay. Placing one removes its partners' options that are out of
// reach, and the bound is the sum of the best options that remain.
class Tree {
 public:
  explicit Tree(const std::shared_ptr<const Instance>& instance);

  void Start(Round round, Workspace& space, Effort& effort);
  // Returns whether it has ended. It leaves the layout in any state.
  bool Run(Workspace& space, Judge judge, Effort& effort);

  // The best find so far, or null.
  [[nodiscard]] const Assignment* found() const { return has_found_ ? &found_ : nullptr; }
  // Whether a round of full width has shown that nothing else counts as a find.
  [[nodiscard]] bool Exhausted() const { return stage_ == Stage::kEnded && doubt_ < round_.min_value; }

 private:
  enum class Stage : uint8_t { kFill, kNarrow, kRoute, kProspect, kJudge, kBranch, kTry, kEnded };
  struct Tally {
    int64_t promise = 0;   // The best remaining values of the open workloads.
    int64_t left_out = 0;  // The weight of those passed over or without options.
  };
  struct Branch {
    int32_t workload = kNone;
    size_t mark = 0;
    Tally tally;  // Without this workload.
    int32_t first_host = kNone;
    size_t next = 0;  // In its domain or, once it has been refused, in `scattered`.
    std::vector<int32_t> scattered;
    int32_t tries = 0;
    bool passed_over = false;
  };

  void FillNext(Workspace& space, Effort& effort);
  void NarrowNext(Workspace& space, Effort& effort);
  void RouteFlows(Workspace& space, Effort& effort);
  void Prospect(Workspace& space, Effort& effort);
  void AskJudge(Workspace& space, Judge judge, Effort& effort);
  void OpenBranch(Workspace& space, Judge judge, Effort& effort);
  void TryNext(Workspace& space, Effort& effort);

  const Option* NextOption(Branch& branch, const Layout& layout, Effort& effort);
  void Place(int32_t workload, const Option& option, Workspace& space, Effort& effort);
  int32_t MostConstrained(const Layout& layout, Effort& effort);
  void Record(Workspace& space, Judge judge, Effort& effort);
  bool LeavesHeadroom(const Layout& layout, Effort& effort);
  bool LeavesHeadroomFor(int32_t workload, Direction end, const Layout& layout, Effort& effort);
  bool StartProspecting(Workspace& space, Effort& effort);
  void Refuse(Workspace& space, Effort& effort);
  void DropUnusable(int32_t workload, const Layout& layout, Effort& effort);
  void Count(int32_t workload, int64_t sign);
  void Blame(int32_t workload);

  [[nodiscard]] const Option& Best(int32_t workload) const {
    return instance_->options[workload][domains_.of(workload).front()];
  }
  [[nodiscard]] bool Usable(int32_t workload, int32_t host, const Layout& layout) const {
    return layout.Fits(workload, host) && (host != round_.barred_host || workload != round_.workloads.front());
  }
  [[nodiscard]] int64_t Weight(int32_t workload) const { return round_.weights.empty() ? 1 : round_.weights[workload]; }
  [[nodiscard]] int64_t Slack(const Layout& layout) const {
    return layout.now().value + tally_.promise - round_.min_value;
  }
  [[nodiscard]] bool Hopeless(const Layout& layout) const;
  [[nodiscard]] bool TooManyFaults(const Layout& layout) const;

  std::shared_ptr<const Instance> instance_;
  Round round_;
  Stage stage_ = Stage::kEnded;
  Domains domains_;
  std::vector<uint8_t> open_;    // By workload: whether it is in the round and has no branch yet.
  std::vector<int64_t> blames_;  // By workload: its part in dead ends, over all rounds.
  std::vector<Branch> branches_;
  std::vector<int32_t> unchecked_;  // Flows between a placed workload and an open one.
  Sweep prospect_;
  size_t filled_ = 0;
  Tally tally_;
  int64_t doubt_ = 0;  // The highest bound of what was abandoned without proof.
  bool has_found_ = false;
  Assignment found_;
};

}  // namespace berth::solver
