#include "core/solver/neighbourhood.h"

#include <algorithm>
#include <utility>

namespace berth::solver {
namespace {

constexpr int kMostLooks = 200;

class Drawing {
 public:
  Drawing(Workspace& space, Effort& effort)
      : space_(space), instance_(*space.instance), effort_(effort), drawn_(instance_.workloads()) {}

  void Add(int32_t workload) {
    if (std::exchange(drawn_[workload], 1) == 0) members_.push_back(workload);
  }

  void AddResidents(int32_t host, size_t most) {
    if (host == kNone) return;
    const int32_t count = instance_.workloads();
    const size_t limit = members_.size() + most;
    int32_t workload = space_.random.Below(count);
    for (int32_t i = 0; i < count && members_.size() < limit; ++i, workload = workload + 1 < count ? workload + 1 : 0) {
      if (space_.layout.host(workload) == host) Add(workload);
    }
    effort_.Spend(1 + count / 8);
  }

  // Leans to the tighter flow, which is likelier to hold the workload where it is.
  void AddPartner(int32_t workload) {
    int32_t chosen = kNone;
    int64_t chosen_key = 0;
    for (const int32_t flow : instance_.flows_of[workload]) {
      if (drawn_[instance_.Partner(flow, workload)]) continue;
      const int64_t key = instance_.MaxDelay(flow) / 16 * space_.random.Between(4, 16);
      if (chosen == kNone || key < chosen_key || (key == chosen_key && space_.random.OneIn(2))) {
        chosen = flow;
        chosen_key = key;
      }
    }
    effort_.Spend(1 + instance_.flows_of[workload].size());
    if (chosen != kNone) Add(instance_.Partner(chosen, workload));
  }

  void AddRival(int32_t workload) {
    const std::vector<Option>& options = instance_.options[workload];
    int32_t rank = space_.random.Skewed(options.size());
    for (int look = 0; look < kMostLooks && rank < std::ssize(options); ++look, ++rank) {
      const int32_t host = options[rank].host;
      effort_.Spend(1);
      if (host == space_.layout.host(workload) || !SeemsInReach(workload, host)) continue;
      const size_t before = members_.size();
      AddResidents(host, 2);
      if (members_.size() > before || space_.random.OneIn(2)) return;
    }
  }

  // Adds an end of a flow that shares the fullest link on one of the workload's routes.
  void AddLinkSharer(int32_t workload) {
    const std::vector<Route>& routes = space_.layout.now().routes;
    if (instance_.flows_of[workload].empty()) return;
    const Route& own = routes[space_.random.Among(instance_.flows_of[workload])];
    if (own.empty()) return;
    const int32_t link = std::ranges::min(own, {}, [&](int32_t each) { return space_.layout.spare(each); });
    if (space_.layout.Carries(link, instance_.flow(space_.random.Below(routes.size())).bandwidth)) return;
    const size_t before = members_.size();
    const size_t start = space_.random.Below(routes.size());
    for (size_t i = 0; i < routes.size() && members_.size() == before; ++i) {
      const auto flow = static_cast<int32_t>((start + i) % routes.size());
      effort_.Spend(1);
      if (std::ranges::count(routes[flow], link) == 0) continue;
      Add(space_.random.OneIn(2) ? instance_.flow(flow).source : instance_.flow(flow).target);
    }
  }

  [[nodiscard]] std::vector<int32_t>& members() { return members_; }

 private:
  // Of the partners that stay, as far as the maps at hand tell.
  [[nodiscard]] bool SeemsInReach(int32_t workload, int32_t host) const {
    return std::ranges::all_of(instance_.flows_of[workload], [&](int32_t flow) {
      const int32_t partner = instance_.Partner(flow, workload);
      const int32_t anchor = space_.layout.host(partner);
      if (drawn_[partner] || anchor == kNone || anchor == host) return true;
      if (instance_.vertex(anchor) == kNone) return false;
      const DelayMap* map =
          space_.maps.Peek(instance_.vertex(anchor), instance_.From(flow, partner), space_.maps.GradeOf(flow));
      return map == nullptr || map->by_host[host] <= instance_.MaxDelay(flow);
    });
  }

  Workspace& space_;
  const Instance& instance_;
  Effort& effort_;
  std::vector<uint8_t> drawn_;
  std::vector<int32_t> members_;
};

}  // namespace

std::vector<int32_t> DrawNeighbourhood(Workspace& space, int32_t seed, int32_t wanted_host, int32_t size,
                                       Effort& effort) {
  Random& random = space.random;
  size = std::min(size, space.instance->workloads());
  Drawing drawing(space, effort);
  std::vector<int32_t>& members = drawing.members();
  drawing.Add(seed);
  drawing.AddResidents(wanted_host, size);
  const int32_t partner_eighths = space.instance->flows_of[seed].empty() ? 0 : random.Between(3, 8);
  for (int32_t draw = 0; draw < 4 * size && std::ssize(members) < size; ++draw) {
    const int32_t member = random.Among(members);
    if (random.Below(8) < partner_eighths) {
      drawing.AddPartner(member);
    } else if (partner_eighths > 0 && random.OneIn(3)) {
      drawing.AddLinkSharer(member);
    } else if (random.OneIn(space.instance->is_judged(member) ? 2 : 4)) {
      drawing.AddResidents(space.layout.host(member), 2);
    } else if (random.OneIn(8)) {
      drawing.Add(random.Below(space.instance->workloads()));
    } else {
      drawing.AddRival(member);
    }
    effort.Spend(2);
  }
  effort.Spend(15);
  return std::move(members);
}

}  // namespace berth::solver
