#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "core/model/inputs.h"
#include "core/rpc/item_reader.h"
#include "core/si/placeholders.h"
#include "si/v1/si.pb.h"

// Between si.v1's items and the engine's. A problem goes to the reader, and then the result means nothing.
namespace berth {

// Empty if the node names none.
std::string PartitionNameOf(const si::v1::NodeInfo& node);
NamedAmounts ReadCapacity(const si::v1::NodeInfo& node, ItemReader& reader);
NodeSpec ReadNode(const si::v1::NodeInfo& node, ItemReader& reader);

bool IsForced(const si::v1::AddApplicationRequest& application);
// The scope is empty if no tag names a namespace.
ApplicationSpec ReadApplication(const si::v1::AddApplicationRequest& application, ItemReader& reader);

GangTerms ReadGangTerms(const si::v1::AddApplicationRequest& application, ItemReader& reader);

// Remembers recent shapes, since most asks repeat one.
class AllocationReader {
 public:
  // The id is the key. A foreign allocation has no application.
  TaskSpec Read(const si::v1::Allocation& allocation, ItemReader& reader);

 private:
  std::shared_ptr<const ShapeSpec> ShapeOf(NamedAmounts request, const std::string& required_node);

  absl::flat_hash_map<NamedAmounts, std::shared_ptr<const ShapeSpec>> shapes_;
};

void WriteResource(const NamedAmounts& amounts, si::v1::Resource& resource);

}  // namespace berth
