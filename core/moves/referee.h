#pragma once

#include <optional>
#include <vector>

#include "core/moves/copies.h"

namespace berth {

// Puts the engine's own rules to an assignment of the solver's. While it lasts, the ensemble holds no room, and no task
// may be edited.
class Referee {
 public:
  Referee(const MoveContext& context, const Ensemble& ensemble);

  // As a solver::Judge.
  std::vector<int32_t> Judge(absl::Span<const int32_t> hosts);
  // The first objection of the last call.
  [[nodiscard]] const std::optional<Refusal>& objection() const { return objection_; }

  // Whether a whole assignment passes every rule now, room included.
  [[nodiscard]] bool Holds(absl::Span<const int32_t> hosts);

  [[nodiscard]] const Place& place(size_t workload) const { return forms_[workload]; }
  // Whether its node can matter to a rule of its own or of another workload.
  [[nodiscard]] bool IsJudged(size_t workload) const;
  // None if the node is gone.
  [[nodiscard]] NodeId NodeOf(int32_t host) const { return FindDeclared(scene_.state, solve_.hosts[host]); }

 private:
  [[nodiscard]] const Shape& VariantOf(size_t workload) const { return scene_.state.shapes[forms_[workload].variant]; }
  [[nodiscard]] bool Stays(size_t workload, absl::Span<const int32_t> hosts) const;
  void JudgeRivals(absl::Span<const int32_t> hosts, std::vector<int32_t>& misfits);
  void JudgeCompany(absl::Span<const int32_t> hosts, std::vector<int32_t>& misfits);
  void Blame(int32_t workload, NodeId node, const Objection& objection, std::vector<int32_t>& misfits);

  Scene scene_;
  const Solve& solve_;
  Forms forms_;
  Lift lift_;
  std::vector<int32_t> judged_;
  bool needs_company_ = false;
  std::optional<Refusal> objection_;
};

}  // namespace berth
