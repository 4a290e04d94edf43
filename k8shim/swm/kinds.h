#pragma once

#include "absl/strings/string_view.h"

// The kinds that serve SWM's applications, and the marks on their objects.
namespace berth::k8shim::swm {

struct Kind {
  absl::string_view api_version;
  absl::string_view name;
  absl::string_view plural;
};

inline constexpr absl::string_view kApiVersion = "qos-scheduler.siemens.com/v1alpha1";
inline constexpr Kind kGroupKind{kApiVersion, "ApplicationGroup", "applicationgroups"};
inline constexpr Kind kApplicationKind{kApiVersion, "Application", "applications"};
inline constexpr Kind kPlanKind{kApiVersion, "AssignmentPlan", "assignmentplans"};
inline constexpr Kind kChannelKind{kApiVersion, "Channel", "channels"};
inline constexpr Kind kTopologyKind{kApiVersion, "NetworkTopology", "networktopologies"};
inline constexpr Kind kLinkKind{kApiVersion, "NetworkLink", "networklinks"};
inline constexpr Kind kPathKind{kApiVersion, "NetworkPath", "networkpaths"};
inline constexpr Kind kPodKind{"v1", "Pod", "pods"};
inline constexpr Kind kServiceKind{"v1", "Service", "services"};

// SWM's labels.
inline constexpr absl::string_view kGroupLabel = "application-group";
inline constexpr absl::string_view kNetworkLabel = "network-implementation";

// On a workload's pods, and on the Services that select them.
inline constexpr absl::string_view kWorkloadIdLabel = "berth.dev/workload-id";
// On a Channel: its route, in JSON.
inline constexpr absl::string_view kRouteAnnotation = "berth.dev/route";
// On an AssignmentPlan: LastPods, in JSON.
inline constexpr absl::string_view kLastPodsAnnotation = "berth.dev/last-pods";
// On an Application: the user's word that these pods no longer run.
inline constexpr absl::string_view kStoppedPodsAnnotation = "berth.dev/stopped-pods";
// On a link or path: the topology that declared it, and a hash of that declaration.
inline constexpr absl::string_view kTopologyAnnotation = "berth.dev/topology";
inline constexpr absl::string_view kDeclarationAnnotation = "berth.dev/declaration";
// On a path that the shim has worked out. It shows a route, and restricts none.
inline constexpr absl::string_view kComputedLabel = "berth.dev/computed";

}  // namespace berth::k8shim::swm
