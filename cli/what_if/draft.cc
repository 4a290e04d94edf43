#include "cli/what_if/draft.h"

#include "k8shim/translate/protocol.h"
#include "k8shim/translate/read.h"

namespace berth::cli {

uint64_t Draft::ShapeId(const std::shared_ptr<const k8shim::Shape>& shape) {
  const auto [entry, added] = shape_ids_.try_emplace(shape, shape_ids_.size() + 1);
  if (added) (*question.add_shapes() = k8shim::ToShape(*shape)).set_id(entry->second);
  return entry->second;
}

k8shim::PodPtr Draft::ReadPod(Json object) {
  std::optional<k8shim::Pod> pod = k8shim::ReadPod(object, {object["spec"]["schedulerName"].String()});
  return pod ? cache.Share(*std::move(pod)) : nullptr;
}

}  // namespace berth::cli
