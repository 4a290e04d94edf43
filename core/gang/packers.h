// The ways of packing that go through nodes in an order of their own. gang.proto describes them.
#pragma once

#include <optional>
#include <vector>

#include "core/gang/lineup.h"

namespace berth {

// A node for each place, or nothing if they do not all fit. `within` may be null.
[[nodiscard]] std::optional<std::vector<NodeId>> Pack(const Scene& scene, const Lineup& lineup, Packing packing,
                                                      const NodeSet* within);

// How full the packed members leave their nodes, from 0 to 1, without what foreign tasks take.
[[nodiscard]] double Fullness(const Scene& scene, const Lineup& lineup, const std::vector<NodeId>& nodes);

// The node for one more of the group, by its gang's packing. None if no node fits.
[[nodiscard]] NodeId ChooseNode(const Scene& scene, GroupId group, ShapeId variant, const NodeSet* within);

}  // namespace berth
