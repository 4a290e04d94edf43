#pragma once

#include <set>
#include <string>

#include "k8shim/swm/networks.h"
#include "k8shim/swm/orders.h"
#include "k8shim/swm/scene.h"
#include "k8shim/swm/writer.h"

// Gives each channel its Service and its Channel.
namespace berth::k8shim::swm {

// Lists the channels whose ends are both among the scene's workloads, each with a name of its own and its stored route.
void FindChannels(const Table<Object>& stored, Scene& scene);

struct ChannelContext {
  const Tables& tables;
  const Networks& networks;
  bool has_operator = false;
  FindOutcome find_outcome;
  // The order keys of the namespace's objects that are wanted.
  std::set<std::string>& claimed;
};

// Also notes the channels' troubles, and which are usable.
void TendChannels(Scene& scene, const ChannelContext& context, Orders& orders);

}  // namespace berth::k8shim::swm
