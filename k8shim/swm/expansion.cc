#include "k8shim/swm/expansion.h"

#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "k8shim/swm/names.h"

namespace berth::k8shim::swm {
namespace {

// Gives the item its name and origin. `taken` holds the ids that have been given out.
template <typename Item>
void Christen(Item& item, const std::string& derived, const Topology& topology, const Table<Item>& stored,
              std::set<std::string>& taken) {
  const auto take = [&] {
    const Item* namesake = stored.Find(item.space, item.name);
    return (namesake == nullptr || namesake->origin.topology == topology.name) && taken.insert(item.id()).second;
  };
  for (int attempt = 1; !IsObjectName(item.name) || !take(); ++attempt) {
    item.name = ToName(absl::StrCat(topology.name, "-", derived, attempt == 1 ? "" : absl::StrCat("-", attempt)));
  }
  item.origin = {topology.name, Digest(topology.uid + BodyOf(item))};
}

std::string Between(const std::string& source, const std::string& target) {
  return absl::StrCat("from ", Quoted(source), " to ", Quoted(target));
}

void AddPaths(Expansion& expansion, const Table<Path>& stored, std::set<std::string>& taken) {
  const Topology& topology = *expansion.topology;
  std::map<std::pair<std::string, std::string>, const Link*> by_ends;
  for (const Link& link : expansion.links) by_ends.try_emplace({link.source.name, link.target.name}, &link);
  for (const std::vector<std::string>& names : topology.paths) {
    Path path{.network = topology.network};
    path.space = topology.space;
    for (size_t hop = 1; hop < names.size(); ++hop) {
      const auto link = by_ends.find({names[hop - 1], names[hop]});
      if (link == by_ends.end()) {
        expansion.problem = absl::StrCat("a path goes ", Between(names[hop - 1], names[hop]), ", but no link does");
        return;
      }
      if (hop == 1) path.start = link->second->source;
      path.end = link->second->target;
      path.links.push_back(link->second->id());
    }
    if (path.links.empty()) continue;
    Christen(path, absl::StrJoin(names, "-"), topology, stored, taken);
    expansion.paths.push_back(std::move(path));
  }
}

// The links that exist or are about to.
class Carriers {
 public:
  void Add(const Link& link) {
    networks_.insert(link.network);
    links_.emplace(link.network, link.source.name, link.target.name);
  }

  // A link that states its capabilities needs no base, if nothing is known of that network.
  [[nodiscard]] std::string FindProblem(const Link& link) const {
    if (link.base_network.empty() || link.source.name == link.target.name) return "";
    if (links_.contains({link.base_network, link.source.name, link.target.name})) return "";
    if (!networks_.contains(link.base_network) && (link.bandwidth || link.delay)) return "";
    return absl::StrCat("the physical network ", Quoted(link.base_network), " has no link ",
                        Between(link.source.name, link.target.name));
  }

 private:
  std::set<std::string> networks_;
  std::set<std::tuple<std::string, std::string, std::string>> links_;
};

}  // namespace

std::vector<Expansion> Expand(const std::vector<const Topology*>& topologies, const Table<Link>& links,
                              const Table<Path>& paths) {
  std::vector<Expansion> expansions;
  if (topologies.empty()) return expansions;
  std::set<std::string> link_ids;
  std::set<std::string> path_ids;
  Carriers carriers;
  for (const auto& [id, link] : links.items) carriers.Add(link);
  for (const Topology* topology : topologies) {
    Expansion& expansion = expansions.emplace_back(Expansion{.topology = topology, .problem = topology->problem});
    if (topology->links.size() > kMaxLinks || topology->paths.size() > kMaxPaths) {
      expansion.problem = absl::StrCat("it has ", topology->links.size(), " links and ", topology->paths.size(),
                                       " paths; the most is ", kMaxLinks, " and ", kMaxPaths);
    }
    if (!expansion.problem.empty()) continue;
    expansion.links = topology->links;
    for (Link& link : expansion.links) {
      Christen(link, absl::StrCat(link.source.name, "-", link.target.name), *topology, links, link_ids);
      carriers.Add(link);
    }
    AddPaths(expansion, paths, path_ids);
  }
  for (Expansion& expansion : expansions) {
    for (const Link& link : expansion.links) {
      if (expansion.problem.empty()) expansion.problem = carriers.FindProblem(link);
    }
  }
  return expansions;
}

}  // namespace berth::k8shim::swm
