#pragma once

#include "common/metrics_page.h"
#include "k8shim/client/counting_client.h"
#include "k8shim/shim.h"

// The shim's Prometheus metrics. No label holds a user's text.
namespace berth::k8shim {

void AddMetrics(const Shim& shim, MetricsPage& page);
void AddMetrics(const CountingClient& api, MetricsPage& page);

}  // namespace berth::k8shim
