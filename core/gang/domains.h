// The sets of nodes that a gang may have to stay within.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/gang/lineup.h"

namespace berth {

struct Domain {
  std::string name;
  NodeSet nodes;
  uint64_t room = 0;  // For the gang's most numerous kind.
};

// The value of the node's first of these labels.
[[nodiscard]] std::optional<absl::string_view> FirstLabel(const NodeSpec& node, const std::vector<std::string>& keys);

// Nothing if the node is in none.
[[nodiscard]] std::optional<absl::string_view> DomainOf(const DomainSpec& spec, const NodeSpec& node);

// The one with the least room first.
[[nodiscard]] std::vector<Domain> FindDomains(const Scene& scene, const DomainSpec& spec, const Lineup& lineup);

// For a gang that has started in a domain.
[[nodiscard]] NodeSet NodesOfDomain(const Scene& scene, const Gang& gang);

// The shape as it is for a loose member of the gang, which may have to stay in its domain. Null undoes that.
[[nodiscard]] std::shared_ptr<const ShapeSpec> Confined(const Gang* gang,
                                                        const std::shared_ptr<const ShapeSpec>& shape);

}  // namespace berth
