#include "core/gang/layout.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/gang/domains.h"
#include "core/gang/packers.h"
#include "core/gang/rehearsal.h"

namespace berth {
namespace {

// Tight packing sorts the nodes once for each kind.
constexpr size_t kMostKindsToRepack = 16;

bool HasAffinity(const State& state, ShapeId variant) {
  return state.shapes[variant].rows && !state.shapes[variant].rows->affinity.empty();
}

// Each member goes where it would as a plain ask.
Layout LayOutGreedily(const Scene& scene, const Lineup& lineup, const NodeSet* within) {
  Layout layout{.nodes = std::vector<NodeId>(lineup.places().size())};
  Rehearsal rehearsal(scene, lineup.application());
  std::vector<size_t> done(lineup.kinds().size());
  ShapeId first_refused;
  // A kind may need another beside it, or room in another domain filled first.
  for (bool gained = true; gained && rehearsal.size() < layout.nodes.size();) {
    const size_t before = rehearsal.size();
    first_refused = {};
    for (size_t k = 0; k < done.size(); ++k) {
      const Kind& kind = lineup.kinds()[k];
      for (; done[k] < kind.places.size(); ++done[k]) {
        const NodeId node = scene.finder.Find(scene.state, kind.variant, scene.effort, within);
        if (!node) break;
        const uint32_t index = kind.places[done[k]];
        rehearsal.Put(lineup.places()[index], layout.nodes[index] = node);
      }
      if (done[k] < kind.places.size() && !first_refused) first_refused = kind.variant;
    }
    gained = rehearsal.size() > before;
  }
  layout.fitting = rehearsal.size();
  if (first_refused) layout.refusals = scene.finder.Explain(scene.state, first_refused, scene.effort);
  return layout;
}

Layout Whole(std::vector<NodeId> nodes) {
  const auto count = static_cast<uint32_t>(nodes.size());
  return {std::move(nodes), count};
}

Layout LayOutWithin(const Scene& scene, const Lineup& lineup, const NodeSet* within) {
  const Packing packing = lineup.gang().spec.packing;
  if (packing != Packing::kNodeOrder) {
    if (auto nodes = Pack(scene, lineup, packing, within)) return Whole(*std::move(nodes));
  }
  Layout layout = LayOutGreedily(scene, lineup, within);
  const size_t kinds = lineup.kinds().size();
  if (layout.whole() || packing != Packing::kNodeOrder || kinds < 2 || kinds > kMostKindsToRepack) return layout;
  // Spreading members of several sizes leaves gaps that none of them fills.
  auto nodes = Pack(scene, lineup, Packing::kTight, within);
  return nodes ? Whole(*std::move(nodes)) : layout;
}

Layout LayOutInOneDomain(const Scene& scene, const Lineup& lineup, const DomainSpec& spec) {
  size_t most_alike = 0;
  for (const Kind& kind : lineup.kinds()) most_alike = std::max(most_alike, kind.places.size());
  const bool packs = lineup.gang().spec.packing != Packing::kNodeOrder;
  const std::vector<Domain> domains = FindDomains(scene, spec, lineup);
  Layout best{.nodes = std::vector<NodeId>(lineup.places().size())};
  double fullest = -1;
  for (const Domain& domain : domains) {
    // The roomiest is tried in any case, to say how many fit.
    if (domain.room < most_alike && &domain != &domains.back()) continue;
    Layout layout = LayOutWithin(scene, lineup, &domain.nodes);
    layout.domain = domain.name;
    if (layout.whole() && !packs) return layout;
    if (layout.whole()) {
      const double fullness = Fullness(scene, lineup, layout.nodes);
      if (fullness > fullest) best = std::move(layout);
      fullest = std::max(fullest, fullness);
    } else if (layout.fitting >= best.fitting) {
      best = std::move(layout);
    }
  }
  return best;
}

}  // namespace

Layout FindLayout(const Scene& scene, const Lineup& lineup) {
  const DomainSpec& spec = lineup.gang().spec.domain;
  if (!spec.keys.empty()) {
    Layout layout = LayOutInOneDomain(scene, lineup, spec);
    if (layout.whole() || !spec.preferred) return layout;
  }
  Layout layout = LayOutWithin(scene, lineup, nullptr);
  const auto clings =
      std::ranges::find_if(lineup.kinds(), [&](const Kind& kind) { return HasAffinity(scene.state, kind.variant); });
  if (layout.whole() || clings == lineup.kinds().end()) return layout;
  // The first of members with affinity for each other may have led them into a domain that is too small.
  const std::string& key = scene.state.shapes[clings->variant].spec->relations.affinity.front().topology_key;
  Layout together = LayOutInOneDomain(scene, lineup, {.keys = {key}});
  together.domain.reset();
  return together.whole() ? together : layout;
}

bool FitsAsLaidOut(const Scene& scene, const Lineup& lineup, const std::vector<NodeId>& nodes, When when) {
  if (nodes.size() != lineup.places().size()) return false;
  Rehearsal rehearsal(scene, lineup.application());
  std::vector<uint32_t> rest(nodes.size());
  std::iota(rest.begin(), rest.end(), 0);
  const auto put = [&](uint32_t index) {
    if (!Fits(scene, lineup.places()[index].variant, nodes[index], when)) return false;
    rehearsal.Put(lineup.places()[index], nodes[index]);
    return true;
  };
  while (std::erase_if(rest, put) > 0) {
  }
  return rest.empty();
}

}  // namespace berth
