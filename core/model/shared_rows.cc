#include "core/model/shared_rows.h"

namespace berth {

Resources AcquireResources(State& state, const NamedAmounts& amounts) {
  Resources resources;
  for (const auto& [name, value] : amounts) {
    const ResourceId id = state.resources.FindOrAdd(name).first;
    ++state.resources[id].users;
    resources.push_back({id, value});
  }
  return resources;
}

void Release(State& state, const Resources& resources) {
  for (const Amount& amount : resources) {
    if (--state.resources[amount.resource].users == 0) state.resources.Remove(amount.resource);
  }
}

}  // namespace berth
