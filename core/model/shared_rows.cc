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

ShapeId AcquireShape(State& state, const std::shared_ptr<const ShapeSpec>& spec) {
  const auto [id, added] = state.shapes.FindOrAdd(spec->key);
  Shape& shape = state.shapes[id];
  if (added) {
    shape.spec = spec;
    shape.request = AcquireResources(state, spec->request);
  }
  ++shape.users;
  return id;
}

void Release(State& state, ShapeId id) {
  if (--state.shapes[id].users > 0) return;
  Release(state, state.shapes[id].request);
  state.shapes.Remove(id);
}

IdentityId AcquireIdentity(State& state, absl::string_view scope, const Labels& labels) {
  std::string key;
  key.reserve(sizeof(uint32_t) + scope.size() + labels.key().size());
  AppendToKey(scope, key);
  key += labels.key();
  const auto [id, added] = state.identities.FindOrAdd(key);
  Identity& identity = state.identities[id];
  if (added) {
    identity.scope = std::string(scope);
    identity.labels = labels;
  }
  ++identity.users;
  return id;
}

void Release(State& state, IdentityId id) {
  if (--state.identities[id].users == 0) state.identities.Remove(id);
}

}  // namespace berth
