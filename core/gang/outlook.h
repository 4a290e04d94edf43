// Where a gang would fit if the tasks that run now had ended.
#pragma once

#include <optional>
#include <vector>

#include "core/gang/layout.h"

namespace berth {

// What would still be running.
enum class Staying : uint8_t { kNothing, kForeign };

// Whether the gang would fit then. Of the rules about other tasks it heeds only those that keep the members apart.
[[nodiscard]] bool FitsOnceVacated(const Scene& scene, const Lineup& lineup, Staying staying);

// Whether only foreign tasks run on the nodes that its members could use.
[[nodiscard]] bool IsVacated(const Scene& scene, const Lineup& lineup);

// Whether the nodes that have been chosen for its places would hold them beside the foreign tasks.
[[nodiscard]] bool AreWorthAwaiting(const Scene& scene, const Lineup& lineup, const std::vector<NodeId>& nodes);

// The nodes to wait for: those of `partial`, which fit now, and then the least used. Nothing if the gang would not fit
// beside the foreign tasks.
[[nodiscard]] std::optional<Layout> ChooseNodesToAwait(const Scene& scene, const Lineup& lineup, const Layout& partial);

}  // namespace berth
