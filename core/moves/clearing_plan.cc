#include "core/moves/clearing_plan.h"

#include <algorithm>
#include <list>

#include "core/moves/migrations.h"
#include "core/moves/ordinary.h"

namespace berth {
namespace {

// About 10 ms.
constexpr int64_t kSearchEffort = 1'000'000;
constexpr size_t kMostMovesOffANode = 16;
constexpr size_t kDestinationsTried = 4;

// A node that could be cleared for a place.
struct Site {
  NodeId node;
  std::vector<TaskId> tenants;  // That are free to move, and have somewhere to go.
  size_t least = 1;             // No fewer moves free enough.
};

// Moves make no room: they only gather it.
bool HasRoomInAll(const State& state, const std::vector<Place>& places, Effort& effort) {
  Totals needs;
  for (const Place& place : places) needs.Add(state.shapes[place.variant].request);
  return std::ranges::all_of(needs, [&](const Totals::Entry& need) {
    Sum lack = need.value;
    for (const NodeId id : state.nodes) {
      effort.Spend(1);
      const Node& node = state.nodes[id];
      if (const Amount* capacity = FindAmount(node.capacity, need.resource))
        lack -= std::max<Sum>(RoomOn(node, *capacity, When::kNow), 0);
      if (lack <= 0) return true;
    }
    return false;
  });
}

class Search {
 public:
  Search(const MoveContext& context, const NodeSet& nodes, const NodeSet* domain)
      : books_(context.books),
        state_(books_.state),
        scene_(context.scene()),
        nodes_(nodes),
        domain_(domain),
        give_up_at_(context.effort.spent() + kSearchEffort),
        forms_(scene_),
        rehearsal_(scene_, {}) {}

  // Leaves the place rehearsed, with the moves that it needs.
  bool Fit(const Place& place) {
    if (const NodeId node = scene_.finder.Find(state_, place.variant, scene_.effort, domain_)) {
      rehearsal_.Put(place, node);
      plan_.arrivals.push_back({place, node});
      return true;
    }
    const std::vector<Site> sites = FindSites(place);
    for (size_t count = 1; count <= kMostMovesOffANode; ++count) {
      for (const Site& site : sites) {
        if (site.least <= count && Choose(place, site, 0, count)) return true;
      }
    }
    return false;
  }

  ClearingPlan Take() { return std::move(plan_); }

 private:
  [[nodiscard]] bool GivesUp() const { return scene_.effort.spent() > give_up_at_; }

  const Place& FormOf(TaskId id) {
    const auto [entry, added] = forms_of_.try_emplace({state_.tasks[id].shape, state_.tasks[id].identity});
    if (added) entry->second = forms_.AddLike(id);
    return entry->second;
  }

  // Counts room alone, since its other rules may depend on who else goes.
  bool HasSomewhereToGo(TaskId id) {
    const ShapeId variant = FormOf(id).variant;
    const auto [entry, added] = with_room_.try_emplace(variant);
    std::vector<NodeId>& some = entry->second;
    if (added) {
      scene_.finder.ForEachWithRoom(state_, variant, scene_.effort, [&](NodeId node) {
        if (some.size() < 2) some.push_back(node);
      });
    }
    return std::ranges::any_of(some, [&](NodeId node) { return node != state_.tasks[id].node; });
  }

  // More than there are, if not even all of them would do.
  [[nodiscard]] size_t CountLeast(const Site& site, const Resources& request) const {
    size_t least = 1;
    for (const Amount& need : request) {
      const Node& node = state_.nodes[site.node];
      Sum lack = need.value - RoomOn(node, *FindAmount(node.capacity, need.resource), When::kNow);
      std::vector<int64_t> sizes;
      for (const TaskId id : site.tenants) {
        if (const Amount* held = FindAmount(RequestOf(state_, id), need.resource)) sizes.push_back(held->value);
      }
      std::ranges::sort(sizes, std::ranges::greater());
      size_t count = 0;
      for (; lack > 0 && count < sizes.size(); ++count) lack -= sizes[count];
      least = std::max(least, lack > 0 ? SIZE_MAX : count);
    }
    return least;
  }

  std::vector<Site> FindSites(const Place& place) {
    const Resources& request = state_.shapes[place.variant].request;
    NodeSet nodes = scene_.finder.EligibleNodes(state_, place.variant, scene_.effort) & nodes_;
    if (domain_ != nullptr) nodes = std::move(nodes) & *domain_;
    std::vector<Site> sites;
    for (const NodeId node : scene_.finder.LargeEnough(request, nodes, scene_.effort)) {
      if (GivesUp()) break;
      Site site{node};
      for (const TaskId id : state_.node_tasks.Of(node)) {
        scene_.effort.Spend(4);
        if (state_.tasks[id].mobility && IsFreeToMove(books_, id) && HasSomewhereToGo(id)) site.tenants.push_back(id);
      }
      // The least important and then the youngest lose least by a restart.
      std::ranges::sort(site.tenants, {}, [&](TaskId id) {
        return std::pair(state_.tasks[id].priority, UINT64_MAX - state_.tasks[id].sequence);
      });
      site.least = CountLeast(site, request);
      if (site.least <= site.tenants.size()) sites.push_back(std::move(site));
    }
    return sites;
  }

  // Tries every way to lift `count` more of the site's tenants, from the one at `from` on.
  bool Choose(const Place& place, const Site& site, size_t from, size_t count) {
    if (count == 0) return Try(place, site.node);
    for (size_t i = from; i + count <= site.tenants.size() && !GivesUp(); ++i) {
      lifts_.emplace_back(scene_).Add(site.tenants[i]);
      plan_.moves.push_back({site.tenants[i]});
      if (Choose(place, site, i + 1, count - 1)) return true;
      plan_.moves.pop_back();
      lifts_.pop_back();
    }
    return false;
  }

  bool Try(const Place& place, NodeId node) {
    if (!Fits(scene_, place.variant, node)) return false;
    std::vector<TaskId> sources;
    for (const Relocation& move : plan_.moves) sources.push_back(move.source);
    if (!CheckBudgetsFor(state_, sources).empty()) return false;
    const size_t rehearsed = rehearsal_.size();
    const bool was_cleared = cleared_.Contains(node);
    rehearsal_.Put(place, node);
    cleared_.Insert(node);
    if (Rehouse(rehoused_)) {
      rehoused_ = plan_.moves.size();
      plan_.arrivals.push_back({place, node});
      return true;
    }
    if (!was_cleared) cleared_.Erase(node);
    rehearsal_.Rewind(rehearsed);
    return false;
  }

  // Finds destinations for the moves from this one on. The best is tried first, and then the fullest that will do.
  bool Rehouse(size_t next) {
    if (next == plan_.moves.size()) return true;
    const Place form = FormOf(plan_.moves[next].source);
    NodeSet allowed = scene_.finder.EligibleNodes(state_, form.variant, scene_.effort);
    cleared_.ForEach([&](NodeId node) { allowed.Erase(node); });
    for (size_t tried = 0; tried < kDestinationsTried && !GivesUp(); ++tried) {
      const NodeId node = tried == 0 ? scene_.finder.Find(state_, form.variant, scene_.effort, &allowed)
                                     : FindFullest(form.variant, allowed);
      if (!node) return false;
      allowed.Erase(node);
      rehearsal_.Put(form, plan_.moves[next].to = node);
      if (Rehouse(next + 1)) return true;
      rehearsal_.Rewind(rehearsal_.size() - 1);
    }
    return false;
  }

  NodeId FindFullest(ShapeId variant, const NodeSet& allowed) {
    std::pair<uint32_t, NodeId> fullest(UINT32_MAX, {});
    scene_.finder.ForEachWithRoom(state_, variant, scene_.effort, [&](NodeId node) {
      const std::pair room(CountRoom(state_.nodes[node], state_.shapes[variant].request), node);
      if (room < fullest && allowed.Contains(node) && !CheckNode(scene_, variant, node)) fullest = room;
    });
    return fullest.second;
  }

  Books& books_;
  State& state_;
  Scene scene_;
  const NodeSet& nodes_;
  const NodeSet* domain_;
  int64_t give_up_at_;
  Forms forms_;
  std::map<std::pair<ShapeId, IdentityId>, Place> forms_of_;
  std::map<ShapeId, std::vector<NodeId>> with_room_;
  std::list<Lift> lifts_;
  Rehearsal rehearsal_;
  NodeSet cleared_;  // Their room is not free yet, so they are nobody's destination.
  size_t rehoused_ = 0;
  ClearingPlan plan_;
};

}  // namespace

std::optional<ClearingPlan> PlanClearing(const MoveContext& context, const std::vector<Place>& places,
                                         const NodeSet& nodes, const NodeSet* domain) {
  if (!HasRoomInAll(context.books.state, places, context.effort)) return std::nullopt;
  Search search(context, nodes, domain);
  if (!std::ranges::all_of(places, [&](const Place& place) { return search.Fit(place); })) return std::nullopt;
  return search.Take();
}

}  // namespace berth
