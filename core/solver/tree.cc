#include "core/solver/tree.h"

#include <algorithm>
#include <utility>

#include "core/solver/scatter.h"

namespace berth::solver {

Tree::Tree(const std::shared_ptr<const Instance>& instance)
    : instance_(instance), domains_(instance), open_(instance->workloads()) {
  for (const std::vector<int32_t>& flows : instance->flows_of) blames_.push_back(1 + std::ssize(flows));
}

void Tree::Start(Round round, Workspace& space, Effort& effort) {
  round_ = std::move(round);
  std::ranges::fill(open_, 0);
  for (const int32_t workload : round_.workloads) {
    space.layout.Unplace(workload);
    open_[workload] = 1;
    effort.Spend(3 + 2 * instance_->flows_of[workload].size());
  }
  domains_.Undo(0);
  branches_.clear();
  unchecked_.clear();
  filled_ = 0;
  tally_ = {};
  doubt_ = kAnyValue - 1;
  has_found_ = false;
  stage_ = Stage::kFill;
  effort.Spend(20);
}

bool Tree::Run(Workspace& space, Judge judge, Effort& effort) {
  while (!effort.Exhausted()) {
    switch (stage_) {
      case Stage::kFill:
        FillNext(space, effort);
        break;
      case Stage::kNarrow:
        NarrowNext(space, effort);
        break;
      case Stage::kRoute:
        RouteFlows(space, effort);
        break;
      case Stage::kProspect:
        Prospect(space, effort);
        break;
      case Stage::kJudge:
        AskJudge(space, judge, effort);
        break;
      case Stage::kBranch:
        OpenBranch(space, judge, effort);
        break;
      case Stage::kTry:
        TryNext(space, effort);
        break;
      case Stage::kEnded:
        return true;
    }
  }
  return stage_ == Stage::kEnded;
}

void Tree::FillNext(Workspace& space, Effort& effort) {
  if (filled_ == round_.workloads.size()) {
    stage_ = Stage::kNarrow;
    return;
  }
  const int32_t workload = round_.workloads[filled_++];
  domains_.Fill(workload, effort);
  DropUnusable(workload, space.layout, effort);
  Count(workload, 1);
  for (const int32_t flow : instance_->flows_of[workload]) {
    if (space.layout.host(instance_->Partner(flow, workload)) != kNone) unchecked_.push_back(flow);
  }
  effort.Spend(2 + instance_->flows_of[workload].size() / 2);
}

void Tree::NarrowNext(Workspace& space, Effort& effort) {
  const Layout& layout = space.layout;
  if (Hopeless(layout)) {
    stage_ = Stage::kTry;
    return;
  }
  if (unchecked_.empty()) {
    stage_ = branches_.empty() ? Stage::kBranch : Stage::kRoute;
    if (!branches_.empty()) space.router.Start(instance_->flows_of[branches_.back().workload], round_.router_patience);
    return;
  }
  const int32_t flow = unchecked_.back();
  const Flow& ends = instance_->flow(flow);
  const int32_t workload = open_[ends.source] ? ends.source : ends.target;
  if (domains_.of(workload).empty()) {
    unchecked_.pop_back();
    return;
  }
  const int32_t placed = instance_->Partner(flow, workload);
  const int32_t anchor = layout.host(placed);
  const int64_t* delays = nullptr;
  if (const int32_t vertex = instance_->vertex(anchor); vertex != kNone) {
    const DelayMap* map = space.maps.Get(vertex, instance_->From(flow, placed), space.maps.GradeOf(flow), effort);
    if (map == nullptr) return;
    delays = map->by_host.data();
  }
  unchecked_.pop_back();

  const int64_t floor = Best(workload).value - Slack(layout);
  const int64_t max_delay = instance_->MaxDelay(flow);
  Count(workload, -1);
  if (delays == nullptr) {
    domains_.Filter(workload, floor, [&](int32_t host) { return host == anchor; }, effort);
  } else {
    domains_.Filter(workload, floor, [&](int32_t host) { return delays[host] <= max_delay; }, effort);
  }
  DropUnusable(workload, layout, effort);
  Count(workload, 1);
  if (domains_.of(workload).empty()) Blame(workload);
}

void Tree::RouteFlows(Workspace& space, Effort& effort) {
  if (!space.router.Run(space.layout, space.maps, effort)) return;
  if (space.router.outcome() == Router::Outcome::kRouted) {
    stage_ = Stage::kJudge;
    if (!LeavesHeadroom(space.layout, effort)) {
      ++blames_[branches_.back().workload];
      stage_ = Stage::kTry;
    }
    return;
  }
  if (space.router.outcome() == Router::Outcome::kGaveUp) {
    doubt_ = std::max(doubt_, space.layout.now().value + tally_.promise);
  }
  if (!StartProspecting(space, effort)) Refuse(space, effort);
}

// The latest workload's flows have drawn on its own vertex and on those of its partners.
bool Tree::LeavesHeadroom(const Layout& layout, Effort& effort) {
  const int32_t latest = branches_.back().workload;
  if (!LeavesHeadroomFor(latest, kOut, layout, effort) || !LeavesHeadroomFor(latest, kIn, layout, effort)) return false;
  for (const int32_t flow : instance_->flows_of[latest]) {
    const int32_t partner = instance_->Partner(flow, latest);
    if (layout.host(partner) == kNone) continue;
    if (!LeavesHeadroomFor(partner, instance_->From(flow, partner), layout, effort)) return false;
  }
  return !Hopeless(layout);
}

// Flows to open partners must fit through the workload's vertex, unless those partners join it there.
bool Tree::LeavesHeadroomFor(int32_t workload, Direction end, const Layout& layout, Effort& effort) {
  const std::vector<int32_t>& flows = instance_->flows_of[workload];
  const int32_t vertex = instance_->vertex(layout.host(workload));
  if (flows.empty() || vertex == kNone) return true;
  const auto awaited = [&](int32_t flow) {
    const int32_t partner = instance_->Partner(flow, workload);
    return open_[partner] && instance_->From(flow, workload) == end && !domains_.of(partner).empty();
  };
  int64_t headroom = layout.headroom(vertex, end);
  int64_t demand = 0;
  for (const int32_t flow : flows) demand = CappedSum(demand, awaited(flow) ? instance_->flow(flow).bandwidth : 0);
  effort.Spend(1 + flows.size() / 2);
  if (demand <= headroom) return true;

  const auto is_here = [&](int32_t host) { return instance_->vertex(host) == vertex; };
  std::vector<int32_t> avoidable;
  for (const int32_t flow : flows) {
    if (!awaited(flow)) continue;
    const int32_t partner = instance_->Partner(flow, workload);
    effort.Spend(2 + domains_.of(partner).size() / 5);
    const bool can_join = std::ranges::any_of(domains_.of(partner), [&](int32_t rank) {
      const int32_t host = instance_->options[partner][rank].host;
      return is_here(host) && Usable(partner, host, layout);
    });
    if (can_join) {
      avoidable.push_back(flow);
    } else if ((headroom -= instance_->flow(flow).bandwidth) < 0) {
      return false;
    }
  }
  for (const int32_t flow : avoidable) {
    if (instance_->flow(flow).bandwidth <= headroom) continue;
    const int32_t partner = instance_->Partner(flow, workload);
    Count(partner, -1);
    domains_.Filter(partner, kAnyValue, is_here, effort);
    Count(partner, 1);
  }
  return true;
}

// A round that need not be complete looks once at where the stuck flow can still get to, rather than trying each host.
bool Tree::StartProspecting(Workspace& space, Effort& effort) {
  Branch& branch = branches_.back();
  if (round_.width == kEveryOption || !branch.scattered.empty()) return false;
  const int32_t flow = space.router.stuck();
  const Direction direction = Opposite(instance_->From(flow, branch.workload));
  const int32_t origin = space.layout.EndVertex(flow, direction);
  if (origin == kNone || !instance_->graph.vertices[origin].listed[direction].empty()) return false;
  ++blames_[branch.workload];
  space.layout.Unplace(branch.workload);
  prospect_.Start(instance_->graph, origin, direction, instance_->MaxDelay(flow), effort);
  stage_ = Stage::kProspect;
  return true;
}

void Tree::Prospect(Workspace& space, Effort& effort) {
  const Graph& graph = instance_->graph;
  const int64_t bandwidth = instance_->flow(space.router.stuck()).bandwidth;
  const auto has_room = [&](const Graph::Arc& arc) { return space.layout.Carries(arc.link, bandwidth); };
  if (!prospect_.Run(graph, kNone, has_room, [](int32_t) { return 0; }, effort)) return;
  const auto reached = [&](int32_t host) {
    return instance_->vertex(host) != kNone &&
           std::ranges::any_of(graph.vertices[instance_->vertex(host)].ports,
                               [&](int32_t port) { return prospect_.delays()[port] != kUnlimited; });
  };
  Branch& branch = branches_.back();
  domains_.Undo(branch.mark);
  domains_.Slice(branch.workload, branch.next, domains_.of(branch.workload).size() - branch.next);
  effort.Spend(domains_.of(branch.workload).size() / 2);
  domains_.Filter(branch.workload, kAnyValue, reached, effort);
  branch.mark = domains_.mark();
  branch.next = 0;
  stage_ = Stage::kTry;
}

void Tree::AskJudge(Workspace& space, Judge judge, Effort& effort) {
  stage_ = Stage::kBranch;
  if (!instance_->is_judged(branches_.back().workload)) return;
  space.layout.Consult(judge, effort);
  if (TooManyFaults(space.layout)) Refuse(space, effort);
}

void Tree::Refuse(Workspace& space, Effort& effort) {
  stage_ = Stage::kTry;
  Branch& branch = branches_.back();
  ++blames_[branch.workload];
  if (round_.width == kEveryOption || !branch.scattered.empty()) return;
  space.layout.Unplace(branch.workload);
  const absl::Span<const int32_t> domain = domains_.of(branch.workload);
  std::vector<int32_t> ranks;
  for (const int32_t rank : domain.subspan(branch.next)) {
    if (space.layout.Fits(branch.workload, instance_->options[branch.workload][rank].host)) ranks.push_back(rank);
  }
  effort.Spend(domain.size() / 3);
  if (ranks.empty()) return;
  std::vector<int32_t> recent;
  for (size_t i = branches_.size() - 1; i-- > 0;) recent.push_back(branches_[i].workload);
  branch.scattered = Scatter(space, branch.workload, ranks, recent, round_.width, effort);
  branch.next = 0;
}

void Tree::OpenBranch(Workspace& space, Judge judge, Effort& effort) {
  stage_ = Stage::kTry;
  int32_t workload = MostConstrained(space.layout, effort);
  if (workload == kNone) {
    Record(space, judge, effort);
    return;
  }
  const bool leads = branches_.empty() && round_.first_host != kNone && !domains_.of(round_.workloads.front()).empty();
  if (leads) workload = round_.workloads.front();
  Count(workload, -1);
  open_[workload] = 0;
  branches_.push_back({workload, domains_.mark(), tally_, leads ? round_.first_host : kNone});
}

// Also drops the options that the bound rules out, so that they do not count as freedom.
int32_t Tree::MostConstrained(const Layout& layout, Effort& effort) {
  const int64_t slack = Slack(layout);
  int32_t chosen = kNone;
  int64_t chosen_size = 0;
  effort.Spend(3 + round_.workloads.size() / 6);
  for (const int32_t workload : round_.workloads) {
    if (!open_[workload] || domains_.of(workload).empty()) continue;
    const absl::Span<const int32_t> domain = domains_.of(workload);
    const std::vector<Option>& options = instance_->options[workload];
    const int64_t floor = options[domain.front()].value - slack;
    const auto worthwhile = [&](int32_t rank) { return options[rank].value >= floor; };
    int64_t size = std::ssize(domain);
    effort.Spend(1);
    if (!worthwhile(domain.back())) {
      size = std::ranges::partition_point(domain, worthwhile) - domain.begin();
      domains_.Slice(workload, 0, size);
      effort.Spend(3);
    }
    if (chosen == kNone || size * blames_[chosen] < chosen_size * blames_[workload]) {
      chosen = workload;
      chosen_size = size;
    }
  }
  return chosen;
}

void Tree::Record(Workspace& space, Judge judge, Effort& effort) {
  space.layout.Consult(judge, effort);
  if (TooManyFaults(space.layout)) return;
  space.layout.Save(found_, effort);
  has_found_ = true;
  if (round_.settles) round_.max_tries = 0;
  if (tally_.left_out > 0) {
    round_.max_left_out = tally_.left_out - 1;
  } else if (!found_.faults.empty() && !round_.defers_faults) {
    round_.max_faults = found_.faults.size() - 1;
  } else if (round_.maximises) {
    round_.min_value = found_.value + 1;
  } else {
    round_.max_tries = 0;
  }
}

void Tree::TryNext(Workspace& space, Effort& effort) {
  if (branches_.empty() || round_.max_tries <= 0) {
    if (!branches_.empty()) doubt_ = kUnlimited;
    stage_ = Stage::kEnded;
    return;
  }
  Branch& branch = branches_.back();
  const int32_t workload = branch.workload;
  space.layout.Unplace(workload);
  effort.Spend(3 + instance_->flows_of[workload].size() / 2 + (domains_.mark() - branch.mark) / 4);
  domains_.Undo(branch.mark);
  tally_ = branch.tally;

  if (!branch.passed_over && tally_.left_out <= round_.max_left_out) {
    if (const Option* option = NextOption(branch, space.layout, effort)) {
      ++branch.tries;
      --round_.max_tries;
      Place(workload, *option, space, effort);
      return;
    }
    branch.passed_over = true;
    tally_.left_out += Weight(workload);
    if (tally_.left_out <= round_.max_left_out) {
      stage_ = Stage::kBranch;
      return;
    }
  }
  open_[workload] = 1;
  branches_.pop_back();
}

const Option* Tree::NextOption(Branch& branch, const Layout& layout, Effort& effort) {
  const std::vector<Option>& options = instance_->options[branch.workload];
  const absl::Span<const int32_t> ranks = branch.scattered.empty() ? domains_.of(branch.workload) : branch.scattered;
  const int64_t floor = -Slack(layout);
  const auto serves = [&](const Option& option) {
    return option.value >= floor && Usable(branch.workload, option.host, layout);
  };
  if (branch.tries == 0 && branch.first_host != kNone) {
    effort.Spend(ranks.size() / 6);
    for (const int32_t rank : ranks) {
      if (options[rank].host == branch.first_host && serves(options[rank])) return &options[rank];
    }
  }
  while (branch.tries < round_.width && branch.next < ranks.size()) {
    const Option& option = options[ranks[branch.next++]];
    effort.Spend(1);
    if (option.value < floor && branch.scattered.empty()) break;
    if (option.host != branch.first_host && serves(option)) return &option;
  }
  return nullptr;
}

void Tree::Place(int32_t workload, const Option& option, Workspace& space, Effort& effort) {
  space.layout.Place(workload, option);
  for (const int32_t other : round_.workloads) {
    if (!open_[other] || domains_.of(other).empty() || Best(other).host != option.host) continue;
    Count(other, -1);
    DropUnusable(other, space.layout, effort);
    Count(other, 1);
    if (domains_.of(other).empty()) Blame(other);
  }
  unchecked_.clear();
  for (const int32_t flow : instance_->flows_of[workload]) {
    if (open_[instance_->Partner(flow, workload)]) unchecked_.push_back(flow);
  }
  effort.Spend(4 + round_.workloads.size() / 3 + instance_->flows_of[workload].size() / 2);
  stage_ = Stage::kNarrow;
}

// Only the best option matters to the bound, so the others' room is looked at when their turn comes.
void Tree::DropUnusable(int32_t workload, const Layout& layout, Effort& effort) {
  const absl::Span<const int32_t> domain = domains_.of(workload);
  const std::vector<Option>& options = instance_->options[workload];
  size_t dropped = 0;
  while (dropped < domain.size() && !Usable(workload, options[domain[dropped]].host, layout)) ++dropped;
  if (dropped > 0) domains_.Slice(workload, dropped, domain.size() - dropped);
  effort.Spend(1 + dropped * (1 + instance_->resources) / 4);
}

void Tree::Count(int32_t workload, int64_t sign) {
  if (domains_.of(workload).empty()) {
    tally_.left_out += sign * Weight(workload);
  } else {
    tally_.promise += sign * Best(workload).value;
  }
}

void Tree::Blame(int32_t workload) {
  if (branches_.empty()) return;
  ++blames_[workload];
  ++blames_[branches_.back().workload];
}

bool Tree::Hopeless(const Layout& layout) const {
  if (tally_.left_out > round_.max_left_out || Slack(layout) < 0) return true;
  // Only a leading workload may crowd others out. The rest look for a host that does not, or are passed over.
  return !branches_.empty() && branches_.back().first_host == kNone &&
         tally_.left_out > branches_.back().tally.left_out;
}

bool Tree::TooManyFaults(const Layout& layout) const {
  return layout.now().faults.size() > round_.max_faults && !(round_.defers_faults && layout.AllJudgedPlaced());
}

}  // namespace berth::solver
