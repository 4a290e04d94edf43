#include "core/moves/referee.h"

#include <algorithm>

#include "core/placement/relation_rules.h"

namespace berth {

Referee::Referee(const MoveContext& context, const Ensemble& ensemble)
    : scene_(context.scene()), solve_(ensemble.solve.value()), forms_(scene_), lift_(scene_) {
  AddForms(ensemble, forms_);
  LiftAll(context.books, ensemble, lift_);
  const auto count = static_cast<int32_t>(ensemble.workloads.size());
  bool any = false;
  for (int32_t i = 0; i < count; ++i) {
    any |= HasHardRelations(VariantOf(i));
    needs_company_ |= NeedsCompany(VariantOf(i));
  }
  for (int32_t i = 0; any && i < count; ++i) {
    if (HasHardRelations(VariantOf(i)) || !scene_.state.identities[forms_[i].identity].selections.empty())
      judged_.push_back(i);
  }
}

bool Referee::IsJudged(size_t workload) const {
  return std::ranges::binary_search(judged_, static_cast<int32_t>(workload));
}

bool Referee::Stays(size_t workload, absl::Span<const int32_t> hosts) const {
  return solve_.stances[workload].stays && solve_.stances[workload].host == hosts[workload];
}

void Referee::Blame(int32_t workload, NodeId node, const Objection& objection, std::vector<int32_t>& misfits) {
  if (misfits.empty())
    objection_ = {.rule = objection.rule,
                  .subject = std::string(objection.subject),
                  .nodes = 1,
                  .nearest_node = scene_.state.nodes[node].name};
  misfits.push_back(workload);
}

// What already runs side by side is a fact, so only those that come are asked.
void Referee::JudgeRivals(absl::Span<const int32_t> hosts, std::vector<int32_t>& misfits) {
  Rehearsal rehearsal(scene_, {});
  for (const bool staying : {true, false}) {
    for (const int32_t i : judged_) {
      if (hosts[i] == solver::kNone || Stays(i, hosts) != staying) continue;
      const NodeId node = NodeOf(hosts[i]);
      if (!node) continue;
      const std::optional<Objection> objection = staying ? std::nullopt : CheckRivals(scene_.state, VariantOf(i), node);
      objection ? Blame(i, node, *objection, misfits) : rehearsal.Put(forms_[i], node);
    }
  }
}

// There must be an order in which each passes, as when they are placed one by one.
void Referee::JudgeCompany(absl::Span<const int32_t> hosts, std::vector<int32_t>& misfits) {
  Rehearsal rehearsal(scene_, {});
  std::vector<int32_t> left;
  for (const int32_t i : judged_) {
    const NodeId node = NodeOf(hosts[i]);
    if (!node) continue;
    const bool is_free = !NeedsCompany(VariantOf(i)) || (solve_.stances[i].excused && Stays(i, hosts));
    is_free ? rehearsal.Put(forms_[i], node) : left.push_back(i);
  }
  std::ranges::stable_partition(left, [&](int32_t i) { return Stays(i, hosts); });
  const auto put = [&](int32_t i) {
    scene_.effort.Spend(4);
    const NodeId node = NodeOf(hosts[i]);
    if (CheckCompany(scene_.state, VariantOf(i), node)) return false;
    rehearsal.Put(forms_[i], node);
    return true;
  };
  while (std::erase_if(left, put) > 0) {
  }
  for (const int32_t i : left) {
    if (const auto objection = CheckCompany(scene_.state, VariantOf(i), NodeOf(hosts[i])))
      Blame(i, NodeOf(hosts[i]), *objection, misfits);
  }
}

std::vector<int32_t> Referee::Judge(absl::Span<const int32_t> hosts) {
  std::vector<int32_t> misfits;
  objection_.reset();
  scene_.effort.Spend(judged_.size());
  JudgeRivals(hosts, misfits);
  const bool is_whole = std::ranges::none_of(judged_, [&](int32_t i) { return hosts[i] == solver::kNone; });
  if (needs_company_ && is_whole) JudgeCompany(hosts, misfits);
  std::ranges::sort(misfits);
  misfits.erase(std::ranges::unique(misfits).begin(), misfits.end());
  return misfits;
}

bool Referee::Holds(absl::Span<const int32_t> hosts) {
  if (!Judge(hosts).empty()) return false;
  const State& state = scene_.state;
  Rehearsal rehearsal(scene_, {});
  for (const bool staying : {true, false}) {
    for (size_t i = 0; i < hosts.size(); ++i) {
      if (Stays(i, hosts) != staying) continue;
      const NodeId node = NodeOf(hosts[i]);
      if (!staying && (!node || !HasRoom(state.nodes[node], VariantOf(i).request, When::kNow) ||
                       CheckFixedRules(VariantOf(i).spec->constraints, state.nodes[node].spec)))
        return false;
      if (node) rehearsal.Put(forms_[i], node);
    }
  }
  return true;
}

}  // namespace berth
